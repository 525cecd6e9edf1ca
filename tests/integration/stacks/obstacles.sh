#!/usr/bin/env bash
# Where a stack cannot be taken, the verdict stands, and the text says why.
source "$(dirname "$0")/../../support/stacks.sh"

need strace
need_sandbox
threaded tests/hidden_test 'int main(void) { prctl(PR_SET_DUMPABLE, 0); abort(); }'
threaded tests/traced_test 'int main(void) { fputs("ready\n", stderr); pause(); }' -O2
# The parent of vfork sleeps in state D, where ptrace cannot stop it.
threaded tests/stuck_test 'int main(void) { if (!vfork()) write(2, "ready\n", 6), pause(); }'
# The unwinder of the child's crash waits to be asked for names, and gets the signal instead.
threaded tests/worker 'int main(void) { abort(); }'
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/unwinder_test './worker || true; kill -KILL $(pgrep -P $PPID -x kpack-unwinder); exit 5'
ulimit -c 0
pack tests

exits 1 sandbox --uid 1000 --gid 1000 ./gpu-tests hidden_test --json report.json
mentions 'killed by SIGABRT (Aborted)'
mentions 'no stack' 'not allow ptrace'

hangs strace -f -o /dev/null ./gpu-tests traced_test
mentions 'strace already traces'

hangs ./gpu-tests stuck_test
same "$(report '.tests[0].outcome, (.warnings | length)')" 'timed_out 0'
mentions 'would not stop' 'state D'
mentions vfork libc.so.6

exits 1 ./gpu-tests unwinder_test --json report.json
same "$(result unwinder_test)" 'failed: the program exited with code 5'
mentions 'no stack' failed
