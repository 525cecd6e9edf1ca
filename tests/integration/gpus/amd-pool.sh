#!/usr/bin/env bash
# The same for AMD, whose two variables stack. The topology is a fixture.
source "$(dirname "$0")/../../support/gpu.sh"

need_sandbox
gtest tests/suite A.{1..24}\ claim-gpu
# shellcheck disable=SC2016 # The script expands them.
script tests/variables_test 'test -z "${HIP_VISIBLE_DEVICES+set}${CUDA_VISIBLE_DEVICES+set}"'
settings '[[suite]]' 'match = "*"' 'platform = "amd"'
pack tests --env HIP_VISIBLE_DEVICES=0
amd_topology 90010 90010 90010 90010 90010 90010 90010 90010 90402 90402

uses() {
  exits 0 on_amd env "${@:2}" ./gpu-tests -j auto
  ends_with '25 passed, 0 failed, 0 skipped'
  same "$(claimed)" "$1"
}
uses '4 5' ROCR_VISIBLE_DEVICES=4,5
prints 'GPU 4, 5: AMD GPU 740f (gfx90a)'
uses '4 5' HIP_VISIBLE_DEVICES=4,5
uses '4 5' CUDA_VISIBLE_DEVICES=4,5
uses '5 9' ROCR_VISIBLE_DEVICES=4,5,9 HIP_VISIBLE_DEVICES=1,2 CUDA_VISIBLE_DEVICES=0
prints 'GPU 9: AMD GPU 740f (gfx942)'
exits 3 on_amd env ROCR_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=1 ./gpu-tests
prints 'only those that ROCR_VISIBLE_DEVICES leaves'

nvidia 90 90
exits 3 on_amd env ROCR_VISIBLE_DEVICES=1 ./gpu-tests --require-gpu=2

# The runtime does not count a GPU whose render node is not there.
rm "$scratch"/amd/dri/renderD1{28..34}
uses '1 2' ROCR_VISIBLE_DEVICES=1,2
prints 'GPU 1, 2: AMD GPU 740f (gfx942)'

chmod 0 "$scratch/amd/kfd"
exits 3 on_amd ./gpu-tests --doctor
prints 'cannot open /dev/kfd: Permission denied'
prints 'usually render or video'
