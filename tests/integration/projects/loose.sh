#!/usr/bin/env bash
# A folder of loose sources is built, with the libraries that they include, and packed with its data.
source "$(dirname "$0")/../../support/project.sh"

need nvcc hipcc
mkdir -p tests/{data,more}
echo 7 >tests/data/number
echo 'int number();' >tests/number.h
printf '%s\n' '#include <fstream>' 'int number() { int n = 0; std::ifstream("data/number") >> n; return n; }' >tests/number.cpp
printf '%s\n' '#include <gtest/gtest.h>' '#include "number.h"' 'TEST(A, Reads) { EXPECT_EQ(number(), 7); }' >tests/reads.cpp
printf '%s\n' '__global__ void k() {}' 'int main(int n, char**) { if (n > 9) k<<<1, 1>>>(); }' | tee tests/more/kernel.cu |
  sed '1i#include <hip/hip_runtime.h>' >tests/more/kernel.hip
pack tests --arch sm_80,gfx90a --host-lib 'libamd_comgr*'
prints 'loose source'
same "$(inspect '.suites[] | .id, .platforms[]')" 'more/kernel_cu nvidia more/kernel_hip amd reads'
passes 3 --allow-no-gpu

rm -r tests/more
pack tests
passes 1
echo 'int main() { oops }' >tests/bad.cpp
exits 1 kpack bundle --tests tests
prints oops
