#!/usr/bin/env bash
# --doctor says whether each suite can run, and what to do, and unpacks no GPU library.
source "$(dirname "$0")/../../support/gpu.sh"

cuda_program tests/old_test -gencode arch=compute_80,code=sm_80 -cudart shared -Xlinker -rpath,"$(cuda_toolkit)/lib64"
cuda_program tests/ptx_test -gencode arch=compute_80,code=compute_80
script tests/cpu_test true
pack tests
nvidia 90
exits 3 ./gpu-tests --doctor
prints 'GPU 0: Stand-in 90 (sm_90); CUDA 13.0'
prints 'can run: cpu_test, ptx_test'
mentions old_test sm_80 'no PTX' sm_90
prints '-gencode arch=compute_90,code=sm_90'
prints 'packed glibc'
prints "$KPACK_CACHE_DIR"
silent find "$KPACK_CACHE_DIR" -name 'libcudart*' -o -name '*_test'
same "$(doctor '.can_run, .gpus[0].architecture, .suites[].verdict')" 'false sm_90 runs cannot_run runs'

# A run makes the same check.
exits 3 ./gpu-tests
mentions old_test sm_80 'no PTX' sm_90
exits 0 ./gpu-tests --allow-no-gpu --json report.json
same "$(report '.without_gpu[]')" old_test
exits 0 ./gpu-tests --skip-file <(echo '[sm_9*] old_test # Ampere only') --json report.json
same "$(result old_test)" 'skipped: Ampere only'

nvidia 86
exits 0 ./gpu-tests --doctor
passes 3 --skip-file <(echo '[sm_9*] old_test')
CUDA_DISABLE_PTX_JIT=1 exits 3 ./gpu-tests ptx_test
prints CUDA_DISABLE_PTX_JIT
STANDIN_CUDA=11080 exits 3 ./gpu-tests old_test
mentions old_test driver 'CUDA 11.8'
mentions 'hint: ' update 'driver to 5'

# With unlike GPUs, -j gives a suite only one that it fits.
nvidia 90 80
exits 0 ./gpu-tests -v -j auto old_test
prints 'old_test [GPU 1] PASSED'
exits 0 ./gpu-tests -v --each-gpu old_test
prints 'old_test [GPU 0] SKIPPED'
exits 4 ./gpu-tests --doctor --junit report.xml
