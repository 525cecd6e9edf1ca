#!/usr/bin/env bash
# A Boost.Test program that a selected case starts runs all its own cases.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
cat >both.cpp <<'END'
#define BOOST_TEST_MODULE both
#define BOOST_TEST_DYN_LINK
#include <boost/test/unit_test.hpp>
BOOST_AUTO_TEST_CASE(starts) { BOOST_CHECK(getenv("CHILD") || system("CHILD=1 /proc/$PPID/exe") == 0); }
BOOST_AUTO_TEST_CASE(fails_in_child) { BOOST_CHECK(!getenv("CHILD")); }
END
c++ both.cpp -o tests/both_test -lboost_unit_test_framework
exits 201 tests/both_test --run_test=starts
pack tests
exits 1 ./gpu-tests both_test::starts
ends_with '0 passed, 1 failed, 0 skipped'
passes 1 both_test::fails_in_child
