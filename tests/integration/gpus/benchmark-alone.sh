#!/usr/bin/env bash
# Under -j, a benchmark has its GPU to itself, and a benchmark that needs no GPU has the machine.
source "$(dirname "$0")/../../support/gpu.sh"

# shellcheck disable=SC2016 # The test's shell expands them.
occupy='here=$CLAIMS/on-${CUDA_VISIBLE_DEVICES:-cpu}; mkdir -p "$here"; touch "$here/$$"; sleep 0.2
company=$(ls "$here" | wc -l); rm "$here/$$"'
for number in {1..6}; do
  script "tests/a${number}_test" "$occupy"
  script "tests/a${number}_speed_test" "$occupy; test \$company = 1"
done
run_with() {
  settings '[[suite]]' 'match = "*"' "gpus = $1" '[[suite]]' 'match = "*speed*"' "labels = [\"$3\"]"
  pack tests
  exits "$2" ./gpu-tests -j8
}

nvidia 90 90
run_with '"1/4"' 1 other
run_with '"1/4"' 0 benchmark
run_with '"none"' 1 other
run_with '"none"' 0 benchmark
