#!/usr/bin/env bash
# SIGTERM stops the test, even one that ignores it, and the reports are written.
source "$(dirname "$0")/../../lib.sh"

script tests/a_test true
gtest tests/b 'A.Hangs ignore-term announce hang'
script tests/c_test true
pack tests
ANNOUNCE=$PWD/pid ./gpu-tests --junit report.xml >log &
wait_until test -s pid
kill -TERM $!
exits 143 wait $!
is_gone "$(cat pid)"
same "$(tail -n 2 log)" $'interrupted by SIGTERM\n1 passed, 0 failed, 0 skipped, 2 not run'
same "$(xpath 'concat(/*/@tests, /*/@errors)')" 32
same "$(ls -A "$KPACK_CACHE_DIR/v1/runs")" ''
