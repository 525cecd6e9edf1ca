#!/usr/bin/env bash
# SIGTERM stops the test, even one that ignores it, and the reports are written.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
gtest tests/b 'A.Fails fail' 'A.Passes pass' 'A.Hangs ignore-term say announce hang' 'A.Later pass'
script tests/c_test true
pack tests
ANNOUNCE=$PWD/pid ./gpu-tests --junit report.xml --json report.json >log &
wait_until test -s pid
kill -TERM $!
exits 143 wait $!
is_gone "$(cat pid)"
same "$(tail -n 2 log)" $'interrupted by SIGTERM\n2 passed, 1 failed, 0 skipped, 3 not run'
grep -A 3 'NOT RUN b::A.Hangs' log | grep -q 'said by A.Hangs'
same "$(xpath 'concat(/*/@tests, /*/@errors)')" 63
same "$(report '.exit_code, (.tests[] | select(.outcome == "not_run").id)')" '143 b::A.Hangs b::A.Later c_test'
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
