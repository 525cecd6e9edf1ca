#!/usr/bin/env bash
# --last-failed runs what failed the last time that it ran, after a repack too.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Passes pass' 'A.Fails fail' 'A.Crashes crash'
script tests/plain_test true
pack tests
exits 1 ./gpu-tests --last-failed
prints 'no failure'
ends_with '2 passed, 2 failed, 0 skipped'
passes 1 suite::A.Passes

gtest tests/suite 'A.Passes pass' 'A.Fails pass' 'A.Crashes crash'
pack tests
exits 1 ./gpu-tests -v --lf
same "$(outcomes)" 'A.Crashes=CRASHED A.Fails=PASSED'
same "$(./gpu-tests --lf --list)" suite::A.Crashes

# A fault of the whole program is cleared only by a whole run.
gtest tests/suite '@exit exit23-if-poisoned' 'A.Passes pass' 'A.Leaks poison'
pack tests
exits 1 ./gpu-tests
passes 1 suite::A.Passes
same "$(./gpu-tests --lf --list | xargs)" 'suite::A.Passes suite::A.Leaks'

flip_bit "$KPACK_CACHE_DIR"/v1/histories/* 30
exits 1 ./gpu-tests --lf
prints 'no failure'

# A skip mends nothing, and a failure that is gone makes no shard green.
gtest tests/suite 'A.Passes pass' 'A.Fails fail'
pack tests
exits 1 ./gpu-tests
exits 0 ./gpu-tests --skip-file <(echo suite::A.Fails)
same "$(./gpu-tests --lf --list)" suite::A.Fails
gtest tests/suite 'A.Passes pass' 'A.Renamed fail'
pack tests
exits 5 ./gpu-tests --lf --shard 1/2
prints 'without --last-failed'
