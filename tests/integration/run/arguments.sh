#!/usr/bin/env bash
# Arguments after -- reach the test programs unchanged. An argument that stops the cases from running gives a failure.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016
script tests/a_test 'test "$#|$1|$2|$3" = "3|-x|two words|--"'
pack tests
passes 1 -- -x 'two words' --
exits 1 ./gpu-tests -- "it's"
prints "repeat: ./gpu-tests a_test -- 'it'\\''s'"

rm -r tests
gtest tests/suite 'A.One pass' 'A.Two fail'
pack tests
passes 1 -- --gtest_filter=A.One
for flag in --gtest_list_tests --gtest_repeat=0 --gtest_bogus --help; do
  exits 1 ./gpu-tests suite::A.One -- $flag
  [[ $(tail -n 1 "$out") == '0 passed, 1 failed'* ]] || fail 'the tally is wrong'
done
