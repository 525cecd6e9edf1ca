#!/usr/bin/env bash
# A case that fails and corrupts its process, as a GPU fault does, does not make the cases after it fail.
source "$(dirname "$0")/../../support/gpu.sh"

victims=('A.Before pass' 'A.Poisons poison fail' A.{1..20}\ fail-if-poisoned 'B.Crashes crash-if-poisoned' 'B.Fails fail' 'B.Last pass')
nvidia 80
for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite "${victims[@]}"
  pack tests
  for flag in --require-gpu --batch; do
    rm -f "$TRACE"
    exits 1 ./gpu-tests $flag
    ends_with '23 passed, 2 failed, 0 skipped'
    prints 'FAILED suite::A.Poisons'
    prints 'FAILED suite::B.Fails'
  done
  # These two cannot be made to stop at a failure, so the victims run twice.
  [[ $framework == old-gtest || $framework == doctest ]] || same "$(wc -l <"$TRACE") $(processes)" '25 3'
done

# Without a GPU, or in a tree that the first attempts have written to, the results are those in place.
gtest tests/suite 'A.Poisons poison fail' 'A.Victim fail-if-poisoned'
gtest tests/writes 'B.Poisons poison fail' 'B.Writes fail-once'
pack tests
exits 1 ./gpu-tests -v suite
same "$(outcomes)" 'A.Poisons=FAILED A.Victim=FAILED'
exits 1 ./gpu-tests -v --require-gpu writes
same "$(outcomes)" 'B.Poisons=FAILED B.Writes=FAILED'

rm -r tests
scripted old-gtest tests/suite 'A.Poisons poison fail' 'A.Victim skip-if-poisoned'
pack tests
exits 1 ./gpu-tests -v --require-gpu
same "$(outcomes)" 'A.Poisons=FAILED A.Victim=PASSED'
