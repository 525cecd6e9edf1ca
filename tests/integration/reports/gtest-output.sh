#!/usr/bin/env bash
# GTEST_OUTPUT and Bazel's XML_OUTPUT_FILE ask for a report as --gtest_output does.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Passes pass' 'A.Fails fail'
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/z_test 'test -z "$GTEST_OUTPUT$XML_OUTPUT_FILE"'
pack tests
counts() { xpath 'concat(count(//testcase), " ", count(//failure))'; }

for variable in "GTEST_OUTPUT=xml:$PWD/report.xml" XML_OUTPUT_FILE=report.xml; do
  echo green >report.xml
  exits 1 env "$variable" ./gpu-tests --junit other.xml
  same "$(counts)" '3 1'
  grep -q '<failure' other.xml
  exits 4 env "$variable" ./gpu-tests --bogus
  absent report.xml

  echo green >report.xml
  exits 0 env "$variable" ./gpu-tests --list
  exits 4 env "$variable" ./gpu-tests --list --bogus
  exits 0 env "$variable" ./gpu-tests --exec true
  same "$(cat report.xml)" green

  exits 1 env "$variable" ./gpu-tests --junit ./report.xml
  same "$(counts)" '3 1'
done

GTEST_OUTPUT=xml exits 1 ./gpu-tests
test -s test_detail.xml
for _ in 1 2; do GTEST_OUTPUT=xml:folder/ exits 1 ./gpu-tests; done
same "$(echo folder/*)" 'folder/gpu-tests.xml folder/gpu-tests_1.xml'
GTEST_OUTPUT=xml:loser.xml exits 1 ./gpu-tests --gtest_output=xml:winner.xml
test -s winner.xml
absent loser.xml

GTEST_OUTPUT=json:report.json exits 1 ./gpu-tests
same "$(report '.tests, .failures, (.testsuites[].testsuite[] | select(.failures) | .name, .line > 0)')" '3 1 A.Fails true'
GTEST_OUTPUT=json:folder/ exits 1 ./gpu-tests
same "$(query .failures folder/gpu-tests.json)" 1
GTEST_OUTPUT=yaml exits 4 ./gpu-tests
mentions GTEST_OUTPUT yaml
