#!/usr/bin/env bash
# A test that has lost its execute bit, as in a zip file, is never dropped in silence.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.B pass'
script tests/other_test.sh true
chmod -x tests/suite tests/other_test.sh
pack tests
mentions other_test.sh 'not run' 'not executable'
passes 1

rm gpu-tests tests/suite
script tests/helper true
refused 1 other_test.sh --tests tests
mentions other_test.sh 'not executable'
