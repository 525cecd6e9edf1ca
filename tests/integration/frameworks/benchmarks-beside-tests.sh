#!/usr/bin/env bash
# A GoogleTest program keeps its cases if it also uses, or merely links, Google Benchmark.
source "$(dirname "$0")/../../support/lib.sh"

[[ -x $fixtures/old-google-benchmark_features ]] || skip 'Google Benchmark is not installed'
mkdir tests lib
cat >both.cpp <<'END'
#include <benchmark/benchmark.h>
#include <gtest/gtest.h>
TEST(A, Passes) {}
TEST(A, Fails) { FAIL(); }
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (getenv("MEASURE")) benchmark::RunSpecifiedBenchmarks();
  return status;
}
END
g++ both.cpp -lgtest -lbenchmark -o tests/both
# This program's main() and its framework are in a library, which comes after Google Benchmark's.
library lib/libcases.so 'const char* mark = "tests written using Google Test"; int main(void) { return 0; }'
program shell/suite '' -lbenchmark -Llib -lcases -Wl,-rpath,"$PWD/lib"
pack shell
same "$(inspect '.suites[].framework')" gtest
pack tests
same "$(inspect '.suites[].framework')" gtest
exits 1 ./gpu-tests
ends_with '1 passed, 1 failed, 0 skipped'
