#!/usr/bin/env bash
# A program with Boost.Test's static library and its own init function has a case for each sample.
source "$(dirname "$0")/../../support/lib.sh"

[[ -x $fixtures/boost-test_features ]] || skip 'Boost.Test is not installed'
mkdir tests
g++ -s -x c++ - -x none -l:libboost_unit_test_framework.a -o tests/suite <<'END'
#include <boost/test/unit_test.hpp>
#include <boost/test/data/test_case.hpp>
BOOST_DATA_TEST_CASE(sizes, boost::unit_test::data::xrange(3), size) { BOOST_TEST(size != 1); }
void by_hand() {}
boost::unit_test::test_suite* init_unit_test_suite(int argc, char** argv) {
  auto* suite = BOOST_TEST_SUITE(argc > 1 ? argv[argc - 1] : "made");
  suite->add(BOOST_TEST_CASE(&by_hand));
  return suite;
}
END
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'made/by_hand=PASSED sizes/_0=PASSED sizes/_1=FAILED sizes/_2=PASSED'
prints 'size = 1'
passes 1 suite::sizes/_2
passes 1 suite::named/by_hand -- -- named
