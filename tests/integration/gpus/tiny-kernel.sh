#!/usr/bin/env bash
# --doctor runs a tiny kernel on each NVIDIA card.
source "$(dirname "$0")/../../support/gpu.sh"

need nvcc
need_nvml
card_program tests/a_test
pack tests
nvidia 90 90 90
card 2 processes '4000000 1000000000'
exits 0 ./gpu-tests --doctor
mentions 'GPU 2' 'tiny kernel ran' 'other processes' 4000000
same "$(doctor '.gpus[].launch')" 'ok ok ok'
# The driver's own reserve is not in use, if the driver can tell it apart.
card 1 old
same "$(doctor '.gpus[].health.memory_used')" '0 500000000 1000000000'

# NVIDIA's compiler takes the kernel, for its oldest and its newest GPU.
for target in $(nvcc --list-gpu-code | sort -V | sed -n '1p;$p'); do
  nvcc -cubin -arch="$target" "$STANDIN_CARDS/kernel.ptx" -o kernel.cubin
  grep -q add_one kernel.cubin
done

card 0 wrong
card 1 launch 214
exits 3 ./gpu-tests --doctor
mentions 'tiny kernel' 'GPU 0' 'wrong result'
mentions 'tiny kernel' 'GPU 1' 'ECC error'
exits 0 ./gpu-tests --doctor --gpus 2

# A driver without its PTX compiler may still run cubins.
mend_cards
card 1 launch 221
exits 0 ./gpu-tests --doctor
mentions 'GPU 1' 'not tried' 'PTX compiler'
