#!/usr/bin/env bash
# --maxfail stops at the Nth failure, and ends what other workers are running.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.One fail' 'A.Two pass' 'A.Three fail' 'A.Four hang' 'A.Five pass'
pack tests
exits 1 ./gpu-tests --maxfail 2
ends_with '1 passed, 2 failed, 0 skipped, 2 not run'
same "$(processes)" 1
GTEST_FAIL_FAST=1 exits 1 ./gpu-tests
ends_with '0 passed, 1 failed, 0 skipped, 4 not run'

gtest tests/suite 'A.Fails meet fail' 'A.Hangs meet hang'
pack tests
exits 1 ./gpu-tests -vx -j2 --batch
same "$(outcomes)" 'A.Fails=FAILED A.Hangs=NOT RUN'
