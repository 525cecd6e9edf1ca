#!/usr/bin/env bash
# A large input that a killed run has changed does not reach the next run, even if its time was put back.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
head -c 3000000 /dev/zero >tests/large
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/a_test 'head -c 3000000 /dev/zero | cmp - large; eval "${DO:-}"'
pack tests
DO="touch -r large time; echo dirty | dd of=large conv=notrunc; touch -r time large; touch '$PWD/written'; sleep 60" \
  ./gpu-tests >log &
wait_until test -e written
kill -KILL $!
exits 137 wait $!
passes 1
# Later runs share one copy again.
for _ in 1 2; do DO="stat -c '%i %h' large >>'$PWD/links'" passes 1; done
same "$(uniq links | cut -d ' ' -f 2)" 2
