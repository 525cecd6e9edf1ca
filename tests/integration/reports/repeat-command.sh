#!/usr/bin/env bash
# The command under a failure runs that one test again, whatever its name.
source "$(dirname "$0")/../../support/lib.sh"

fixture catch2-v3_features "tests/it's odd"
script tests/-dash_test false
pack tests
exits 1 ./gpu-tests --wrapper 'env "A=b c"'
mapfile -t commands < <(sed -n 's/^  repeat: //p' "$out")
same "${#commands[@]}" 3
for command in "${commands[@]}"; do
  exits 1 bash -c "$command"
  ends_with '0 passed, 1 failed, 0 skipped'
  prints "--wrapper 'env \"A=b c\"'"
done

# A failure that depends on the cases before it gets a command that has them.
rm -r tests
gtest tests/suite 'A.Poisons poison' 'A.Victim fail-if-poisoned'
pack tests
exits 1 ./gpu-tests
exits 1 bash -c "$(sed -n 's/.*if it passes alone: //p' "$out")"
prints 'FAILED suite::A.Victim'
