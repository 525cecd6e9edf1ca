#!/usr/bin/env bash
# A timeout sends SIGTERM to the whole tree, and SIGKILL to what ignores it.
source "$(dirname "$0")/../../support/lib.sh"

script tests/polite "trap 'sleep 0.2; touch \"$PWD/tidied\"; exit' TERM; touch '$PWD/ready'; while :; do sleep 0.05 || true; done"
script tests/deaf "trap '' TERM; echo \$\$ >'$PWD/pid'; exec sleep 900"
script tests/a_test 'setsid ./polite & setsid ./deaf & wait'
pack tests

# The timeout must strike after both children have set their traps.
time_out() {
  rm -f ready pid tidied
  exits 1 ./gpu-tests -v --timeout "$timeout"
  [[ -e ready && -s pid ]] || too_slow
}
with_growing_timeout time_out
same "$(outcomes)" 'a_test=TIMED OUT'
test -e tidied
is_gone "$(cat pid)"
