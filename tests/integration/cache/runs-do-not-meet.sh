#!/usr/bin/env bash
# A run does not see what a concurrent run writes to a large packed file.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
head -c 3000000 /dev/zero >tests/large
script tests/writes_test "echo changed | dd of=large conv=notrunc"
script tests/waits_test "touch '$PWD/started'; while [ ! -e '$PWD/go' -a -d '$PWD' ]; do sleep 0.05; done
  head -c 3000000 /dev/zero | cmp - large"
pack tests
./gpu-tests waits_test >long.log &
wait_until test -e started
passes 1 writes_test
touch go
wait $!
