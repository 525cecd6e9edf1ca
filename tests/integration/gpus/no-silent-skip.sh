#!/usr/bin/env bash
# Without a usable GPU, a selection that needs one exits 3 before any test runs.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/gpu_test 'Gpu.Skips skip' 'Gpu.Passes pass'
gtest tests/cpu_test 'Cpu.Passes pass'
settings '[[suite]]' 'match = "gpu_*"' 'gpus = 1'
pack tests
exits 3 ./gpu-tests --junit report.xml
mentions gpu_test needs GPU
prints --allow-no-gpu
absent report.xml
absent "$KPACK_CACHE_DIR"
for flags in '-k Gpu' -j2 '--shard 1/1' gpu_test::Gpu.Passes '--require-gpu cpu_test'; do
  read -ra words <<<"$flags"
  exits 3 ./gpu-tests "${words[@]}"
done
absent "$TRACE"

# What is not selected needs nothing.
passes 1 cpu_test
passes 1 -k Cpu
exits 0 ./gpu-tests --skip-file <(echo 'gpu_test::Gpu')
lacks 'no GPU'
same "$(./gpu-tests --list | wc -l)" 3

exits 0 ./gpu-tests -q --allow-no-gpu --json report.json
mentions 'no GPU' used
ends_with '2 passed, 0 failed, 1 skipped'
same "$(report '.without_gpu[]')" gpu_test
KPACK_ALLOW_NO_GPU=1 exits 0 ./gpu-tests
KPACK_ALLOW_NO_GPU=0 exits 3 ./gpu-tests
KPACK_ALLOW_NO_GPU=1 exits 3 ./gpu-tests --require-gpu
exits 4 ./gpu-tests --require-gpu --allow-no-gpu
exits 4 ./gpu-tests --require-gpu=0

nvidia 90 90
exits 0 ./gpu-tests --require-gpu=2 --json report.json
same "$(report '.host.gpus[] | .number, .name, .architecture, .cuda_version')" '0 Stand-in 90 sm_90 13.0 1 Stand-in 90 sm_90 13.0'
lacks 'no GPU'
exits 3 ./gpu-tests cpu_test --require-gpu 3
mentions --require-gpu '3 GPUs' 'only 2'
CUDA_VISIBLE_DEVICES='' exits 3 ./gpu-tests
mentions 'no device' "CUDA_VISIBLE_DEVICES=''"
