#!/usr/bin/env bash
# A real leak report fails a program whose cases all pass.
source "$(dirname "$0")/../../lib.sh"

mkdir tests
printf '#include <gtest/gtest.h>\nTEST(A, Leaks) { for (int i = 0; i < 9; ++i) EXPECT_TRUE(new int[9]); }\n' |
  g++ -x c++ - -fsanitize=address -o tests/suite -lgtest -lgtest_main
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Leaks=PASSED suite=FAILED'
prints LeakSanitizer
