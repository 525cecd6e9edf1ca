#!/usr/bin/env bash
# A build.toml hides no other tests, and another tool's build.toml changes nothing.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need cmake
use_python usual
write tests/test_a.py 'def test_a(): pass'
for table in '[torchvision]' '[torch]' '[kernel.x86]'; do
  write build.toml '[package]' "$table"
  pack tests --dry-run
  lacks kernel
done

universal
write tests/test_a.py 'import my_kernel' 'def test_a(): assert my_kernel.WHO == "fresh"'
write tests/test_check.c 'int main(void) { return 1; }'
pack tests
mentions warning 'not built' test_check.c
pack tests tests/test_check.c
exits 1 ./gpu-tests
ends_with '1 passed, 1 failed, 0 skipped'

write CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(mine C)' 'enable_testing()' 'add_subdirectory(tests)'
write tests/CMakeLists.txt 'add_executable(check test_check.c)' 'add_test(NAME check COMMAND check)'
pack tests
exits 1 ./gpu-tests --json report.json
same "$(report '.tests[] | select(.outcome == "failed") | .id')" check
