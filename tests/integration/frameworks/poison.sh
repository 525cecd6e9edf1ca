#!/usr/bin/env bash
# A case that fails and corrupts its process, as a GPU fault does, does not make the cases after it fail.
source "$(dirname "$0")/../../support/lib.sh"

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite 'A.Before pass' 'A.Poisons poison fail' A.{1..20}\ fail-if-poisoned \
    'B.Crashes crash-if-poisoned' 'B.Fails fail' 'B.Last pass'
  pack tests
  exits 1 ./gpu-tests
  ends_with '23 passed, 2 failed, 0 skipped'
  prints 'FAILED suite::A.Poisons'
  prints 'FAILED suite::B.Fails'
  if [[ $framework == old-gtest ]]; then # It cannot be made to stop, so the victims run twice.
    rm "$TRACE"
  else
    same "$(wc -l <"$TRACE") $(processes)" '25 3'
  fi
done

scripted old-gtest tests/suite 'A.Poisons poison fail' 'A.Victim skip-if-poisoned'
gtest tests/tear-down '@global-tear-down crash-if-poisoned' 'C.Before pass' 'C.Poisons poison fail' 'C.After pass'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Poisons=FAILED A.Victim=PASSED C.After=PASSED C.Before=PASSED C.Poisons=FAILED'
