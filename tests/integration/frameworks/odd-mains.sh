#!/usr/bin/env bash
# A main() that keeps its arguments from GoogleTest still runs whole. One that cannot be steered is named.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/deaf @no-arguments 'A.Passes pass' 'A.Skips skip' 'A.Forges forge fail'
gtest tests/stubborn '@main ignore-filter' 'B.Passes pass' 'B.Crashes crash'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Forges=FAILED A.Passes=PASSED A.Skips=SKIPPED B.Crashes=CRASHED B.Passes=CRASHED'
prints 'during B.Crashes, which it was not asked to run'
exits 1 ./gpu-tests --list deaf
prints 'must pass its arguments to InitGoogleTest'
