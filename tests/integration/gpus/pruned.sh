#!/usr/bin/env bash
# A pruned bundle starts no program that could see a GPU of an architecture that --arch did not name.
source "$(dirname "$0")/../../support/gpu.sh"

need_sandbox
card_program tests/card_test
settings '[[suite]]' 'match = "*"' 'gpus = "none"'
pack tests --arch sm_80 --prune

nvidia 80
passes 1
exits 0 ./gpu-tests --doctor
exits 0 ./gpu-tests --exec card_test

# An sm_86 GPU could run sm_80 code, but its driver would take the sm_86 code.
nvidia 86
for flags in '' --allow-no-gpu --doctor --list '--exec card_test' '--debugger card_test'; do
  read -ra words <<<"$flags"
  exits 3 ./gpu-tests "${words[@]}"
  mentions 'pruned for sm_80' 'GPU 0 is sm_86'
  mentions hint sm_86 --arch CUDA_VISIBLE_DEVICES
  lacks 'on card'
done
same "$(doctor '.can_run, .suites[].verdict')" 'false cannot_run'

# One other GPU is enough, unless it is hidden.
nvidia 90 80
exits 3 ./gpu-tests -j 2
mentions hint '--gpus 1'
exits 0 ./gpu-tests -s --gpus 1
same "$(cards_used)" 1
exits 0 env CUDA_VISIBLE_DEVICES=1 ./gpu-tests --exec card_test
same "$(cards_used)" 1
exits 0 env CUDA_VISIBLE_DEVICES=1 ./gpu-tests -s
same "$(cards_used)" 1

# If the probe fails, a test that gets the driver to work still sees no GPU.
settings '[[suite]]' 'match = "*"' 'gpus = "none"' 'env = { STANDIN_INIT = "" }'
pack tests --arch sm_80 -o whole
exits 0 env STANDIN_INIT=999 ./whole -s
same "$(cards_used)" 0
pack tests --arch sm_80 --prune
exits 1 env STANDIN_INIT=999 ./gpu-tests -s
prints 'CUDA error 100'
exits 1 env STANDIN_INIT=999 ./gpu-tests --exec card_test
prints 'CUDA error 100'
exits 1 env STANDIN_INIT=999 CUDA_VISIBLE_DEVICES=GPU-00 ./gpu-tests -s
prints 'CUDA error 100'

# A test cannot reach a GPU that a packed variable hid from the probe.
mv tests/card_test tests/helper
script tests/wrapper_test 'CUDA_VISIBLE_DEVICES=0 exec ./helper'
pack tests --arch sm_80 --prune --env CUDA_VISIBLE_DEVICES=1
exits 0 ./gpu-tests -s wrapper_test
same "$(cards_used)" 1

# An AMD GPU counts as what the runtime will take it for. It is no matter to a bundle that has nothing for AMD.
rm -r kpack.toml tests
script tests/a_test true
unset LD_LIBRARY_PATH
amd_topology 100301
pack tests --arch sm_80 --prune
exits 0 on_amd ./gpu-tests
pack tests --arch gfx1030 --prune
exits 3 on_amd ./gpu-tests
mentions 'pruned for gfx1030' 'GPU 0 is gfx1031'
exits 0 on_amd env HSA_OVERRIDE_GFX_VERSION=10.3.0 ./gpu-tests
amd_topology 100300
exits 0 on_amd ./gpu-tests
exits 3 on_amd env HSA_OVERRIDE_GFX_VERSION=11.0.0 ./gpu-tests
amd_topology 0
exits 3 on_amd ./gpu-tests
mentions 'pruned for gfx1030' 'unknown architecture'
