#!/usr/bin/env bash
# A case of gtest_discover_tests answers for its whole process, as under ctest.
source "$(dirname "$0")/../../support/project.sh"

gtest src/suite 'A.Prepares poison' 'A.Forgot fail-unless-poisoned' 'A.Fresh fail-if-poisoned' \
  'A.Leaks exit23-at-exit' '@set-up:B exit77' 'B.Quits pass'
lists src <<'END'
include(GoogleTest)
add_executable(suite IMPORTED)
set_property(TARGET suite PROPERTY IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/suite)
gtest_discover_tests(suite DISCOVERY_MODE PRE_TEST)
END
build
pack build
same "$(ctest_outcomes)" 'A.Forgot=FAILED A.Fresh=PASSED A.Leaks=FAILED A.Prepares=PASSED B.Quits=FAILED'
hide_project
for flag in -j1 -j2; do
  exits 1 ./gpu-tests -v $flag
  same "$(outcomes)" 'A.Forgot=FAILED A.Fresh=PASSED A.Leaks=FAILED A.Prepares=PASSED B.Quits=EXITED'
done
passes 2 --batch A.Prepares A.Forgot
