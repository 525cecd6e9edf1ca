#!/usr/bin/env bash
# A timeout sends SIGTERM to the whole tree, and SIGKILL to what ignores it.
source "$(dirname "$0")/../../support/lib.sh"

script tests/polite "trap 'sleep 0.2; touch \"$PWD/tidied\"; exit' TERM; while :; do sleep 0.05 || true; done"
script tests/deaf "trap '' TERM; echo \$\$ >'$PWD/pid'; exec sleep 900"
script tests/a_test 'setsid ./polite & setsid ./deaf & wait'
pack tests
exits 1 ./gpu-tests -v --timeout 2
same "$(outcomes)" 'a_test=TIMED OUT'
test -e tidied
is_gone "$(cat pid)"
