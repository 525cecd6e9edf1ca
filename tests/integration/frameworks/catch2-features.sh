#!/usr/bin/env bash
# Catch2's kinds of case keep their results, and any name can be selected.
source "$(dirname "$0")/../../support/lib.sh"

for version in v2 v3; do
  fixture catch2-${version}_features tests/suite
  pack tests
  for flag in -j1 --isolate --shuffle; do
    exits 1 ./gpu-tests $flag
    ends_with '9 passed, 2 failed, 0 skipped'
  done
  mentions 'CHECK(1 + 1 == 3)' '2 == 3' 'outer / inner'
  prints 'the context'
  prints 'thrown <on> purpose'
  lacks hidden

  exits 0 ./gpu-tests --list -m 'not slow'
  mapfile -t ids <"$out"
  same "${#ids[@]}" 9
  for id in "${ids[@]}"; do passes 1 "$id"; done
  passes 1 -m 'last and since-there-are-so-many-of-them'
  exits 0 ./gpu-tests --list -m needs_gpu
  same "$(cat "$out")" 'suite::fails in a section'
  exits 1 ./gpu-tests -- '[.],[last]'
  ends_with '1 passed, 1 failed, 0 skipped'
done
