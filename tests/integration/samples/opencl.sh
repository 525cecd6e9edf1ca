#!/usr/bin/env bash
# The OpenCL sample's kernel really runs, on the host's PoCL.
source "$(dirname "$0")/../../support/gpu.sh"

[[ -d $samples/tests/opencl && -e /etc/OpenCL/vendors/pocl.icd ]] || skip 'OpenCL or PoCL was not found'
export POCL_CACHE_DIR=$scratch/pocl
pack "$samples/tests/opencl" --kernels "$samples/kernels" --trace
silent inspect '.files[].path | select(test("pocl|LLVM"))'
passes 1
same "$(doctor '.libraries[] | .name, (.path != null)')" 'libOpenCL.so.1 true'

# Where the host has no libOpenCL, the packed one loads the host's driver.
need_sandbox
mkdir empty
exits 0 sandbox --ro-bind /dev/null "$(realpath "$(gcc -print-file-name=libOpenCL.so.1)")" ./gpu-tests
ends_with '1 passed, 0 failed, 0 skipped'
OCL_ICD_VENDORS=$PWD/empty exits 3 ./gpu-tests
prints 'no OpenCL driver'
echo libnvidia-opencl.so.1 >empty/nvidia.icd
nvidia 90
OCL_ICD_VENDORS=$PWD/empty exits 3 ./gpu-tests --require-gpu
mentions 'no OpenCL driver' libnvidia-opencl.so.1
