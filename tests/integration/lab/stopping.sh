#!/usr/bin/env bash
# A lost connection, Ctrl-C or a killed kpack stops the tests on the hosts.
source "$(dirname "$0")/../../support/fleet.sh"

ssh_hosts a b c
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test 'test "$1" = all || test "$1" = "$LAB" || exit 0; echo "error: of its own"; echo $$ >"$HOME/pid"; exec sleep 500'
script tests/b_test true
pack tests
start() {
  rm -f "$scratch"/?/pid
  env --default-signal=INT kpack run gpu-tests --ssh "ssh -F $scratch/ssh.conf" --hosts a,b,c -- -s -- "$1" >log 2>&1 &
  for host in "${@:2}"; do wait_until test -s "$scratch/$host/pid"; done
}
are_stopped() { for file in "$scratch"/?/pid; do wait_until is_gone "$(<"$file")"; done; }
is_tidy() { [[ $(ls -A "$scratch/b/.cache/kpack-shipped") == gpu-tests ]]; }

start b b
session=$(<"$scratch/b/pid")
until [[ $(<"/proc/$session/comm") == sshd* ]]; do session=$(awk '/^PPid/ { print $2 }' "/proc/$session/status"); done
kill -KILL "$session"
exits 1 wait $!
are_stopped
wait_until is_tidy
grep -q 'b is incomplete: the connection was lost' log
same "$(tail -n 2 log | xargs)" '2 tests never ran 3 runs, incomplete: 4 passed, 0 failed, 0 skipped'

start all a b c
kill -INT $!
exits 130 wait $!
are_stopped
same "$(merged '.runs[].stopped_by') $(merged .never_ran)" 'SIGTERM SIGTERM SIGTERM 6'

start all a b c
kill -KILL $!
exits 137 wait $!
are_stopped
wait_until is_tidy
