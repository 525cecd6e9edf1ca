#pragma once

#include "model/sources.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// Adds to `sources` the programs outside the tree that its tests' commands name, such as cmake.
// Warns of each test that needs something else from outside.
void add_ctest_tools(const CtestTree& tree, Sources& sources, const Logger& warn);

}  // namespace kpack
