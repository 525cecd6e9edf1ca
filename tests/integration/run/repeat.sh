#!/usr/bin/env bash
# With --repeat, a test has one outcome, and must pass every time.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Steady pass' 'A.Once fail-once'
pack tests
for flag in '--repeat=3' '--gtest_repeat=3'; do
  exits 1 ./gpu-tests "$flag" --json report.json
  ends_with '1 passed, 1 failed, 0 skipped'
  mentions failed '1 of 3'
  same "$(ran)" 'A.Steady A.Once A.Steady A.Once A.Steady A.Once'
done
same "$(report '.tests[1].attempts[].outcome')" 'failed passed passed'
exits 1 ./gpu-tests --repeat 1000 -x
ends_with '0 passed, 1 failed, 0 skipped, 1 not run'
same "$(ran)" 'A.Steady A.Once'

# GoogleTest's own repeating reports only its last round.
rm -r tests
gtest tests/suite 'A.Flaky fail-once' 'A.Passes pass' '@exit exit0'
pack tests
GTEST_REPEAT=2 exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Flaky=FAILED A.Passes=PASSED'
