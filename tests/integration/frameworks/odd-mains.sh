#!/usr/bin/env bash
# A main() that hides its arguments from GoogleTest still runs all cases. A main() that ignores the filter is reported.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/deaf @no-arguments 'A.Passes pass' 'A.Skips skip' 'A.Forges forge fail'
gtest tests/stubborn '@main ignore-filter' 'B.Passes pass' 'B.Crashes crash'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Forges=FAILED A.Passes=PASSED A.Skips=SKIPPED B.Crashes=CRASHED B.Passes=PASSED'
exits 1 ./gpu-tests -v stubborn::B.Passes
same "$(outcomes)" 'B.Passes=PASSED stubborn=CRASHED'
mentions B.Crashes 'not asked'
exits 1 ./gpu-tests --list deaf
mentions arguments InitGoogleTest

# Such a program cannot be listed after a crash, and is not run a second time in the attempt.
for framework in gtest catch2-v3 doctest; do
  scripted $framework tests/deaf @no-arguments 'A.First mute' 'A.Crashes crash'
  pack tests
  rm "$TRACE"
  exits 1 ./gpu-tests deaf
  same "$(cut -d ' ' -f 1 "$TRACE" | xargs)" 'A.First A.Crashes'
done
