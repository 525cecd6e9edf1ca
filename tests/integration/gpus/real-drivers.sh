#!/usr/bin/env bash
# Three real situations are diagnosed without a GPU: no driver, the toolkit's stub, and NVIDIA's libcuda with no device.
source "$(dirname "$0")/../../support/gpu.sh"

need nvcc
need_package cuda-compat-impl-595.45.04
need_hosts
stub=$(find -L "$(cuda_toolkit)" -path '*/stubs/libcuda.so' -print -quit)
install -D "$stub" stub/libcuda.so.1
compat=$(dirname "$(find "$KPACK_DEV_CACHE/packages/cuda-compat-impl-595.45.04" -name libcuda.so.1 -print -quit)")
pack "$samples/tests/cuda" --kernels "$samples/kernels"

for host in "${all_hosts[@]}"; do
  exits 3 on_host "$host" ./gpu-tests
  prints 'no NVIDIA driver'
  exits 3 on_host "$host" --setenv LD_LIBRARY_PATH /w/stub -- ./gpu-tests
  mentions libcuda.so.1 toolkit stub
  exits 3 on_host "$host" --ro-bind "$compat" /opt --setenv LD_LIBRARY_PATH /opt -- ./gpu-tests --doctor
  mentions 'no GPU' 'error 100' 'driver 595.' 'CUDA 13.2'
done
