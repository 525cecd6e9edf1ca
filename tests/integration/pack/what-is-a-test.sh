#!/usr/bin/env bash
# Frameworks and test-like names are tests. Other executables are helpers.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/math/blas 'Gemm.Small pass'
strip tests/math/blas
for name in test_one testtwo three_test four_tests; do program "tests/$name" 'int main(void) {}'; done
script tests/five_test.sh true
script tests/tools/latest 'exit 1'
library tests/test_plugin.so 'int x;'
program tests/CMakeFiles/test_compiler 'int main(void) { return 1; }'
objcopy --only-keep-debug tests/test_one tests/test_one.debug

pack tests
prints tools/latest
same "$(inspect '.helpers[]')" tools/latest
silent inspect '.files[] | select(.kind == "program").path | select(test("CMakeFiles"))'
exits 0 ./gpu-tests --list
same "$(xargs <"$out")" 'five_test.sh four_tests math/blas::Gemm.Small test_one testtwo three_test'
passes 6

pack tests tests/tools/latest
exits 1 ./gpu-tests
ends_with '6 passed, 1 failed, 0 skipped'
