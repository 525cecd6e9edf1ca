#!/usr/bin/env bash
# A test's background processes end with the test, even if they hold its output pipe or have their own session.
source "$(dirname "$0")/../../support/lib.sh"

leave="sleep 900 & echo \$! >'$PWD/child'
(setsid sh -c 'echo \$\$ >\"$PWD/daemon\"; exec sleep 900' &)
until [ -s '$PWD/daemon' ]; do sleep 0.01; done"
all_gone() { is_gone "$(cat child)" && is_gone "$(cat daemon)"; }

script tests/a_test "$leave"
pack tests
passes 1
all_gone

rm daemon
script tests/a_test "$leave; sleep 900"
pack tests
time_out() {
  exits 1 ./gpu-tests --timeout "$timeout"
  [[ -s daemon ]] || too_slow
}
with_growing_timeout time_out
all_gone

rm daemon
./gpu-tests >/dev/null &
wait_until test -s daemon
kill -KILL $!
wait_until all_gone
