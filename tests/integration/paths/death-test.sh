#!/usr/bin/env bash
# A threadsafe death test names its source file to its child, which must get the name unchanged.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17
lists src CXX <<'END'
find_package(GTest REQUIRED)
add_executable(dies dies.cpp)
target_link_libraries(dies GTest::gtest_main)
add_test(NAME dies COMMAND dies --gtest_death_test_style=threadsafe)
END
printf '%s\n' '#include <gtest/gtest.h>' 'TEST(A, Dies) { EXPECT_DEATH(abort(), ""); }' >src/dies.cpp
build
pack build
exits 0 on_host glibc-2.17 ./gpu-tests
