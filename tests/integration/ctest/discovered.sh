#!/usr/bin/env bash
# The tests of gtest_discover_tests keep their names, and get a process each. With --batch they share one where their properties allow.
source "$(dirname "$0")/../../support/project.sh"

gtest src/suite 'Gemm.Small pass' 'Gemm.Large fail' 'Gemm.Skips skip' 'Fft.DISABLED_Old crash' 'Fft.One pass' 'Fft.Two pass'
lists src <<'END'
include(GoogleTest)
add_executable(suite IMPORTED)
set_property(TARGET suite PROPERTY IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/suite)
gtest_discover_tests(suite DISCOVERY_MODE PRE_TEST TEST_PREFIX "gpu/" XML_OUTPUT_DIR ${PROJECT_BINARY_DIR}/xml)
file(WRITE ${PROJECT_BINARY_DIR}/more.cmake [[
  set_tests_properties(gpu/Fft.One PROPERTIES LABELS smoke)
  set_tests_properties(gpu/Fft.Two PROPERTIES WILL_FAIL ON)]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/more.cmake)
END
build
pack build
expected=$(ctest_outcomes)
rm "$TRACE"
hide_project
exits 1 ./gpu-tests -v --json report.json
same "$(outcomes)" "$expected"
same "$(report '.tests[].id')" 'gpu/Fft.Two gpu/Gemm.Small gpu/Gemm.Large gpu/Gemm.Skips gpu/Fft.Old gpu/Fft.One'
same "$(processes)" 5
exits 1 ./gpu-tests -v --batch
same "$(outcomes) $(processes)" "$expected 3"
same "$(report '.tests[] | select(.id == "gpu/Gemm.Large").repeat')" './gpu-tests gpu/Gemm.Large'
same "$(./gpu-tests --lf --list | xargs)" 'gpu/Gemm.Large gpu/Fft.Two'
passes 1 gpu/Gemm.Small
passes 1 -m smoke
exits 0 ./gpu-tests gpu/Gemm --skip-file <(echo gpu/Gemm.Large)
ends_with '1 passed, 0 failed, 2 skipped'
exits 4 ./gpu-tests gpu/Gemm.Smal
mentions 'hint: ' gpu/Gemm.Small
