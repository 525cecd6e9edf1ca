#pragma once

#include <vector>

#include "model/sources.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// Adds a tree's tests to `sources`. The cases that gtest_discover_tests made of one GoogleTest
// program are joined into one suite, so that they can share a process.
void add_ctest_tests(const CtestTree& tree, Sources& sources);

}  // namespace kpack
