#!/usr/bin/env bash
# With --cores each crash leaves its own core file, or a warning says why none can come.
source "$(dirname "$0")/../../support/lib.sh"

[[ $(</proc/sys/kernel/core_pattern) == core && $(ulimit -Hc) == unlimited ]] || skip 'this machine writes no core files'
ulimit -Sc 0
need file
program tests/a_test 'int main(void) { return *(volatile int*)0; }'
program tests/b_test 'int main(void) { abort(); }'
gtest tests/suite 'A.Passes pass' 'A.Crashes crash'
pack tests

exits 1 ./gpu-tests --output-dir without
absent without/files
exits 1 ./gpu-tests --cores --output-dir out
lacks warning
for name in a_test b_test suite; do
  exits 0 file out/files/"$name"*/core*
  mentions 'core file' "$name"
done
same "$(stat -c %a out/files/a_test/core*)" 600

without_cores() { ulimit -Hc 0 && "$@"; }
exits 1 without_cores ./gpu-tests --cores a_test
mentions warning 'hard limit'

need_sandbox
echo '|/usr/lib/systemd/systemd-coredump %P' >pattern
exits 0 sandbox --ro-bind pattern /proc/sys/kernel/core_pattern ./gpu-tests --cores -k Passes
mentions warning core_pattern coredumpctl
