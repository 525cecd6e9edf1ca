#!/usr/bin/env bash
# Workers get only the visible AMD GPUs. HIP_VISIBLE_DEVICES selects among those of ROCR_VISIBLE_DEVICES.
source "$(dirname "$0")/../../support/gpu.sh"

need_sandbox
gtest tests/suite A.{1..24}\ claim-gpu
# shellcheck disable=SC2016 # The script expands them.
script tests/variables_test 'test -z "${HIP_VISIBLE_DEVICES+set}${CUDA_VISIBLE_DEVICES+set}"'
settings '[[suite]]' 'match = "*"' 'platform = "amd"'
pack tests --env HIP_VISIBLE_DEVICES=0
amd_topology 90010 90010 90010 90010 90010 90010 90010 90010 90402 90402

uses() {
  exits 0 on_amd env "${@:2}" ./gpu-tests -j auto --batch --json report.json
  ends_with '25 passed, 0 failed, 0 skipped'
  same "$(claimed)" "$1"
}
devices() { report '.host.gpus[] | "\(.number)=\(.architecture)"'; }
uses '4 5' ROCR_VISIBLE_DEVICES=4,5
same "$(devices)" '4=gfx90a 5=gfx90a'
same "$(report '[.host.gpus[].name] | unique[]')" 'AMD GPU 740f'
uses '4 5' HIP_VISIBLE_DEVICES=4,5
uses '4 5' CUDA_VISIBLE_DEVICES=4,5
uses '5 9' ROCR_VISIBLE_DEVICES=4,5,9 HIP_VISIBLE_DEVICES=1,2 CUDA_VISIBLE_DEVICES=0
same "$(devices)" '5=gfx90a 9=gfx942'
exits 3 on_amd env ROCR_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=1 ./gpu-tests
mentions 'no device' HIP_VISIBLE_DEVICES=1
mentions 'hint: ' only ROCR_VISIBLE_DEVICES

nvidia 90 90
exits 3 on_amd env ROCR_VISIBLE_DEVICES=1 ./gpu-tests --require-gpu=2

# The runtime does not count a GPU whose render node is not there.
rm "$scratch"/amd/dri/renderD1{28..34}
uses '1 2' ROCR_VISIBLE_DEVICES=1,2
same "$(devices)" '1=gfx942 2=gfx942'

chmod 0 "$scratch/amd/kfd"
exits 3 on_amd ./gpu-tests --doctor
mentions /dev/kfd 'Permission denied'
mentions group render video
