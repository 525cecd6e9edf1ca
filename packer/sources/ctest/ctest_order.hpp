#pragma once

#include <vector>

#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// As a test's properties give them.
struct Relations {
  Strings depends;
  Strings sets_up;
  Strings cleans_up;
  Strings requires_fixtures;
  bool is_wanted = true;
};

// Fills in each test's ordering, and makes the names unique. Says which tests are wanted, or needed
// by one that is. Throws if they wait for one another in a circle.
std::vector<bool> order_tests(std::vector<CtestTest>& tests,
                              const std::vector<Relations>& relations);

}  // namespace kpack
