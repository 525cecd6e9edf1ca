#!/usr/bin/env bash
# With -x, what comes after the first failure is not run, and is counted so.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/a 'A.Skips skip' 'A.Passes pass' 'A.Fails fail' 'A.Next pass' 'B.Later pass'
gtest tests/b 'C.Passes pass' 'C.Crashes crash' 'C.Next pass'
script tests/c_test "touch '$PWD/ran'"
pack tests
exits 1 ./gpu-tests -x --junit report.xml
ends_with '1 passed, 1 failed, 1 skipped, 6 not run'
same "$(xpath 'count(//error)')" 6
exits 1 ./gpu-tests -xv b c_test
same "$(outcomes)" 'C.Crashes=CRASHED C.Next=NOT RUN C.Passes=PASSED c_test=NOT RUN'
absent ran
