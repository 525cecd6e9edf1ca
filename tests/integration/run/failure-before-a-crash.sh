#!/usr/bin/env bash
# A failed case keeps its outcome and output when a later crash destroys the framework's report.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A,x.Fails say fail-once' 'A,x.Crashes crash'
pack tests
GTEST_BRIEF=1 exits 1 ./gpu-tests -v
same "$(outcomes)" 'A,x.Crashes=CRASHED A,x.Fails=FAILED'
prints 'said by A,x.Fails'
