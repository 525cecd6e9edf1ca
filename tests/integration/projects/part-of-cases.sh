#!/usr/bin/env bash
# Where only the target can list a suite's cases, a part's -k and -m are applied there, beside the user's own.
source "$(dirname "$0")/../../support/project.sh"

listed() { ./gpu-tests --list "$@" | sort | xargs; }
gtest tests/blas 'Gemm.Small pass' 'Gemm.Large pass' 'Dot.Small fail'
gtest tests/fft 'Fft.ByGemm pass' 'Fft.Plain fail'
script tests/smoke_test 'exit 1'
pack tests -k gemm --check
passes 3
same "$(listed -k 'small or plain')" blas::Gemm.Small
same "$(listed -k '')" 'blas::Gemm.Large blas::Gemm.Small fft::Fft.ByGemm'
exits 4 ./gpu-tests blas::Dot.Small blas::Gemm.Small
mentions error blas::Dot.Small 'outside the part'
pack tests -k 'not blas and not plain' -m gtest
same "$(inspect '.suites[].id')" fft
passes 1

# The label gpu is known only from a program's libraries and code.
card_program tests/card_test
pack tests -m gpu
same "$(inspect '.suites[].id')" card_test
pack tests -m 'not gpu'
same "$(inspect '.suites[].id')" 'blas fft smoke_test'

# gtest_discover_tests has named its cases, but only those of a program that is built.
lists src CXX <<'END'
include(GoogleTest)
foreach(name one two)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} gtest_main gtest)
  gtest_discover_tests(${name})
endforeach()
END
printf '#include <gtest/gtest.h>\nTEST(A, Gemm) {}\nTEST(A, Dot) { FAIL(); }\n' >src/one.cpp
touch src/two.cpp
exits 0 cmake -S src -B build -G Ninja
pack build -k gemm --target one
same "$(listed)" A.Gemm
passes 1
refused 1 two_NOT_BUILT --tests build -k gemm
