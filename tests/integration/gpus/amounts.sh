#!/usr/bin/env bash
# A suite may ask for no GPU, a share of a GPU, several GPUs, or all of them.
source "$(dirname "$0")/../../support/gpu.sh"

nvidia 90 90 90 90
gtest tests/suite A.{1..12}\ claim-gpu
asks() {
  settings '[[suite]]' 'match = "suite"' "gpus = $1"
  pack tests
}
asks 2
passes 12 -j8 --isolate
same "$(claimed)" '0,1 2,3'
asks '"all"'
passes 12 -j8 --isolate
same "$(claimed)" 0,1,2,3
asks 5
exits 5 ./gpu-tests
mentions skipped suite '5 GPUs' ' 4 '
same "$(doctor '.suites[].verdict')" skips
asks '"none"'
SLOTS=8 passes 12 -j2
same "$(claimed)" unset

# Two that share a GPU meet there, but not if it is in exclusive mode.
nvidia 90
gtest tests/suite 'A.One meet' 'A.Two meet' A.{1..10}\ claim-gpu
asks '"1/2"'
SLOTS=2 passes 12 -j auto --isolate
nvidia 90x
passes 10 -j4 --isolate -k 'not One and not Two'

# Unlike claims side by side.
nvidia 90 90 90
for name in one two all; do gtest tests/$name A.{1..8}\ claim-gpu; done
rm tests/suite* "$CLAIMS/log"
settings '[[suite]]' 'match = "*"' 'gpus = 1' '[[suite]]' 'match = "two"' 'gpus = 2' '[[suite]]' 'match = "all"' 'gpus = "all"'
pack tests
passes 24 -j8 --isolate --shuffle=3
