#!/usr/bin/env bash
# A test that dies of the signal which stops the run, as under scancel, has not crashed.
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
