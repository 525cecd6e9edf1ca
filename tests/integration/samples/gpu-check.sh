#!/usr/bin/env bash
# The bundle for a real GPU is small, and cannot pass without one.
source "$(dirname "$0")/../../support/lib.sh"

[[ -d $KPACK_BUILD/samples/tests/cuda ]] || skip 'nvcc was not found'
need_hosts glibc-2.28
exits 0 "$root/scripts/gpu-check" --no-build gpu-check
exits 3 on_host glibc-2.28 ./gpu-check
exits 1 on_host glibc-2.28 ./gpu-check --allow-no-gpu
prints 'no CUDA driver is installed'
ends_with '7 passed, 3 failed, 0 skipped'
