#!/usr/bin/env bash
# A host that lacks /proc or an interpreter exits 3, and names it.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts empty musl
program tests/a_test 'int main(void) {}'
printf '#!/usr/bin/env python3\n' | install /dev/stdin tests/b_test.py
pack tests --python host
same "$(host_need python3)" 'interpreter b_test.py'
exits 3 on_host musl ./gpu-tests
prints 'b_test.py needs python3'
exits 3 on_host empty ./gpu-tests
prints 'needs /usr/bin/env'
exits 0 on_host empty ./gpu-tests a_test
exits 3 on_host empty --tmpfs /proc -- ./gpu-tests a_test
mentions /proc 'not mounted'
