#!/usr/bin/env bash
# What a test leaves behind, holding its pipe or in a session of its own, does not outlive it.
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
exits 1 ./gpu-tests --timeout 2
all_gone

rm daemon
./gpu-tests >/dev/null &
wait_until test -s daemon
kill -KILL $!
wait_until all_gone
