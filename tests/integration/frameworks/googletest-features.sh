#!/usr/bin/env bash
# Typed, parameterised, disabled and death tests keep their names and results.
source "$(dirname "$0")/../../support/lib.sh"

fixture gtest_features tests/suite
pack tests
exits 0 ./gpu-tests -v --json report.json
ends_with '6 passed, 0 failed, 1 skipped'
same "$(result suite::Plain.DISABLED_WouldFail)" 'skipped: disabled'
ran=$(outcomes | sed -E 's/=[A-Z]+//g')
exits 0 ./gpu-tests --list
same "$(sed 's/^suite:://' "$out" | LC_ALL=C sort | xargs)" "$ran"
passes 2 suite::Odd/Words
passes 1 suite::Typed/1.StartsAtZero
