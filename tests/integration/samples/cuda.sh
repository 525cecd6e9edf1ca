#!/usr/bin/env bash
# The CUDA samples load cudart and cuBLAS on hosts with no toolkit, and skip their GPU cases.
source "$(dirname "$0")/../../support/lib.sh"

samples=$KPACK_BUILD/samples
[[ -d $samples/tests/cublas ]] || skip 'nvcc or cuBLAS was not found'
need_hosts glibc-2.17 glibc-2.41
pack "$samples"/tests/{cuda,cublas} --kernels "$samples/kernels"
same "$(inspect 'any(.files[]; .path | test("/libcublasLt.so"))')" true
same "$(inspect '.host_needs[] | select(.kind == "driver").name')" libcuda.so.1
for host in glibc-2.17 glibc-2.41; do
  exits 3 on_host "$host" ./gpu-tests
  exits 0 on_host "$host" --setenv KPACK_CACHE_DIR /w/cache -- ./gpu-tests --allow-no-gpu
  prints 'skipped, no CUDA driver is installed'
  ends_with '2 passed, 0 failed, 4 skipped'
done
