#!/usr/bin/env bash
# The project's default timeout and its list of ignored tests apply, and a NUL byte does not hide output from a regular
# expression.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
include(CTest)
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE ignored)\nset(CTEST_CUSTOM_PRE_TEST \"touch ${PROJECT_SOURCE_DIR}/ran\")")
add_test(NAME ignored COMMAND false)
add_test(NAME slow COMMAND sleep 30)
add_test(NAME nul COMMAND printf "a\\0BAD")
set_tests_properties(nul PROPERTIES FAIL_REGULAR_EXPRESSION BAD TIMEOUT 300)
END
build -DDART_TESTING_TIMEOUT=1
pack build
mentions warning CTEST_CUSTOM_PRE_TEST
absent src/ran
exits 1 ./gpu-tests -v
same "$(outcomes)" 'nul=FAILED slow=TIMED OUT'
same "$(plain_outcomes)" "$(ctest_outcomes)"
