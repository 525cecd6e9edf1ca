#!/usr/bin/env bash
# A host that stops answering is given up, and one whose test is merely quiet is not.
# It waits over two minutes, so scripts/stress runs it.
source "$(dirname "$0")/../support/fleet.sh"

ssh_hosts quiet frozen
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test 'echo $$ >"$HOME/pid"; sleep 130'
pack tests
lab --hosts quiet,frozen >"$out" 2>"$err" &
wait_until test -s "$scratch/frozen/pid"
server=$(<"$scratch/frozen/pid")
until server=$(awk '/^PPid/ { print $2 }' "/proc/$server/status") && [[ $(<"/proc/$server/comm") == sh ]]; do :; done
server=$(<"/proc/$server/task/$server/children")
kill -STOP "${server% }"
status=0
wait $! || status=$?
kill -KILL "${server% }"
same "$status" 1
mentions frozen incomplete 'sign of life'
same "$(merged '.runs[] | select(.incomplete | not) | .host.name, .summary.passed')" 'quiet 1'
echo 'the frozen host was given up, and the quiet one passed'
