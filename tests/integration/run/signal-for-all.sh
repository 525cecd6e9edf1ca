#!/usr/bin/env bash
# When one signal reaches both the run and its test, as under scancel, the test is reported as not run, and not as
# crashed.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test 'echo $$ $PPID >"$TRACE"; exec sleep 500'
pack tests
./gpu-tests >log &
wait_until test -s "$TRACE"
read -r test subreaper <"$TRACE"
kill -STOP $!
kill -TERM $! "$test"
wait_until is_gone "$subreaper"
kill -CONT $!
exits 143 wait $!
same "$(tail -n 1 log)" '0 passed, 0 failed, 0 skipped, 1 not run'
