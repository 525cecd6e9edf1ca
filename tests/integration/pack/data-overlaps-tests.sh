#!/usr/bin/env bash
# A suite is still a suite when --data names it too, or names the file that it links to.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/math/unit 'A.B pass'
script tests/smoke_test true
pack tests --data tests/math
passes 2
pack tests/math/unit --data tests/math:.
passes 1 unit::A.B

mkdir farm
ln -s ../tests/smoke_test ../tests/math/unit{,.cases} farm/
pack farm --data tests/math
passes 2
