#!/usr/bin/env bash
# With 8 GPUs and CUDA_VISIBLE_DEVICES=4,5, workers get just those two, and never share one.
source "$(dirname "$0")/../../support/gpu.sh"

for name in a b; do gtest tests/$name A.{1..12}\ claim-gpu; done
settings '[[suite]]' 'match = "*"' 'gpus = 1'
pack tests --env CUDA_VISIBLE_DEVICES=0
nvidia 90 90 90 90 90 90 90 90
export CUDA_VISIBLE_DEVICES=4,5

for flags in '-j auto' -j8 '-j8 --isolate'; do
  read -ra words <<<"$flags"
  passes 24 "${words[@]}" -v --json report.json --junit report.xml
  grep -q GPU-04040404-0404 "$CLAIMS/log" || fail 'it was given no UUID'
  same "$(claimed)" '4 5'
done
mentions 'GPU 4, 5' 'Stand-in 90'
grep -qE '^a::A.1 \[GPU [45]\] PASSED' "$out" || fail 'the console names no device'
# shellcheck disable=SC2016 # It is jq's.
same "$(report '.host.gpus as $all | [.tests[].gpus | map($all[.].number) | join("+")] | unique[]')" '4 5'
same "$(xpath 'count(//testsuite/properties/property[starts-with(@value, "GPU ")])')" 24

# One at a time, a test sees what it would in place.
passes 24 --json report.json
same "$(claimed)" 4,5
same "$(report '[.tests[].gpus[]] | unique[]')" '0 1'

passes 24 --gpus 5
same "$(claimed)" 5
passes 24 --gpus GPU-0404 -j2
same "$(claimed)" 4
exits 4 ./gpu-tests --gpus 0
mentions 'hint: ' '4, 5'
