#!/usr/bin/env bash
# At the global timeout, finished tests keep their outcomes, and the rest are reported as not run.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/a 'A.Passes pass' 'A.Hangs announce hang' 'A.Later pass'
gtest tests/b 'B.One pass' 'B.Two pass'
pack tests

# The timeout must strike after the program has announced that it hangs.
run_until_hang() {
  rm -f pid
  ANNOUNCE=$PWD/pid exits 1 ./gpu-tests -v --global-timeout "$timeout" --json report.json
  [[ -s pid ]] || too_slow
}
with_growing_timeout run_until_hang
same "$(outcomes)" 'A.Hangs=NOT RUN A.Later=NOT RUN A.Passes=PASSED B.One=NOT RUN B.Two=NOT RUN'
same "$(report '.stopped_by, .exit_code')" "the global timeout of $timeout s 1"

rm -r tests
gtest tests/a '@global-tear-down announce hang' 'A.Passes pass'
pack tests
with_growing_timeout run_until_hang
ends_with '1 passed, 0 failed, 0 skipped, 1 not run'

# A program that hangs after its last case leaves no green report.
rm -r tests
gtest tests/suite 'A.One hang-at-exit'
pack tests
hang_at_exit() {
  exits 1 ./gpu-tests -v --global-timeout "$timeout" --junit report.xml
  [[ $(outcomes) == *A.One=PASSED* ]] || too_slow
}
with_growing_timeout hang_at_exit
same "$(outcomes) $(xpath 'count(//error)')" 'A.One=PASSED suite=NOT RUN 1'
