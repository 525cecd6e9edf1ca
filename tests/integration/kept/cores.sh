#!/usr/bin/env bash
# With --cores each crash leaves its own core file, or a warning says why none can come.
source "$(dirname "$0")/../../support/lib.sh"

[[ $(</proc/sys/kernel/core_pattern) == core && $(</proc/sys/kernel/core_uses_pid) == 0 && $(ulimit -Hc) == unlimited ]] || skip 'this machine writes no core files'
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

# Each of these crashes while the other is alive, so only a core file's content tells whose it is.
meeting='int main(void) { system("touch here; until test -f ../a/here -a -f ../b/here; do sleep 0.01; done"); abort(); }'
program both/a/left_test "$meeting"
program both/b/right_test "$meeting"
pack both -o both.bundle
exits 1 ./both.bundle -j2 --cores --output-dir parallel
same "$(echo parallel/files/*/*/core)" 'parallel/files/a_left_test/a/core parallel/files/b_right_test/b/core'

without_cores() { ulimit -Hc 0 && "$@"; }
exits 1 without_cores ./gpu-tests --cores a_test
mentions warning 'hard limit'

need_sandbox
echo '|/usr/lib/systemd/systemd-coredump %P' >pattern
exits 0 sandbox --ro-bind pattern /proc/sys/kernel/core_pattern ./gpu-tests --cores -k Passes
mentions warning core_pattern coredumpctl
