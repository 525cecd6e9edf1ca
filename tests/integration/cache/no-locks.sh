#!/usr/bin/env bash
# Where the file system has no locks, a run unpacks for itself alone. Seccomp stands in for such a mount.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts empty
program tests/a_test 'int main(void) { return 0; }'
pack tests
fixture refusing refusing
for _ in 1 2; do
  exits 0 on_host empty --setenv KPACK_CACHE_DIR /w/cache -- ./refusing ENOLCK flock ./gpu-tests
  ends_with '1 passed, 0 failed, 0 skipped'
  prints 'No locks available'
  same "$(find cache ! -type d)$(ls -A cache)" v1
done
