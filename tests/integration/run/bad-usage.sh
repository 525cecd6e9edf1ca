#!/usr/bin/env bash
# A bad command line exits 4 before any test has run.
source "$(dirname "$0")/../../lib.sh"

script tests/a_test "touch '$PWD/ran'"
gtest tests/suite 'A.B pass'
pack tests
exits 4 ./gpu-tests --bogus
exits 4 ./gpu-tests -k 'a and'
prints 'column 6'
exits 4 ./gpu-tests a_test suite::A.Typo
prints suite::A.Typo
exits 4 ./gpu-tests a_test ''
exits 4 ./gpu-tests --junit tests/a_test/report.xml
exits 4 ./gpu-tests --junit tests
exits 4 ./gpu-tests --junit gpu-tests
echo green >report.xml
exits 4 ./gpu-tests --junit report.xml typo
absent report.xml
exits 4 ./gpu-tests --list --junit report.xml
exits 4 ./gpu-tests --verify -k a
exits 0 ./gpu-tests --help
prints --junit
absent ran
