#!/usr/bin/env bash
# At the global timeout, what has finished stands, and the rest is named as not run.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/a 'A.Passes pass' 'A.Hangs hang' 'A.Later pass'
gtest tests/b 'B.One pass' 'B.Two pass'
pack tests
exits 1 ./gpu-tests -v --global-timeout 3 --json report.json
same "$(outcomes)" 'A.Hangs=NOT RUN A.Later=NOT RUN A.Passes=PASSED B.One=NOT RUN B.Two=NOT RUN'
same "$(report '.stopped_by, .exit_code')" 'the global timeout of 3 s 1'

rm -r tests
gtest tests/a '@global-tear-down hang' 'A.Passes pass'
pack tests
exits 1 ./gpu-tests --global-timeout 3
ends_with '1 passed, 0 failed, 0 skipped, 1 not run'
