#!/usr/bin/env bash
# Ids and -k select. Selecting nothing, or only skips, is not a pass.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/math/blas 'Gemm.Small pass' 'Gemm.Large fail' 'Gemv.Small pass' 'Gpu.Only skip'
script tests/math/plain_test true
script tests/mathematics_test false
pack tests
passes 2 -k small
passes 1 -k 'gemm and not (large or skip)'
passes 2 math/plain_test math/blas::Gemv
passes 3 math/ -k 'not large and not gpu'
exits 0 ./gpu-tests --list -k gemm
same "$(cat "$out" "$err")" $'math/blas::Gemm.Small\nmath/blas::Gemm.Large'

exits 5 ./gpu-tests -k nothing
ends_with '0 passed, 0 failed, 0 skipped'
exits 5 ./gpu-tests --list -k nothing
exits 5 ./gpu-tests -k gpu
ends_with '0 passed, 0 failed, 1 skipped'
