// Reads a CTest tree through `ctest --show-only=json-v1`.
#pragma once

#include <string>
#include <vector>

#include "bundle/suite_setup.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {

struct CtestTest {
  std::string name;
  std::string program;  // A whole path.
  SuiteSetup setup;     // Its ordering is complete.
  std::size_t gpus = 0;
};

struct CtestTree {
  std::string build;   // Real. For an installed tree, its own folder.
  std::string source;  // Real, or "".
  Strings spellings;   // Those two, and as CMake was given them.
  std::optional<BuildTree> cmake;
  std::vector<CtestTest> tests;
};

// Takes the tests of those folders of a tree, with their prerequisites. Throws for one whose
// program is not built.
CtestTree import_ctest(const Strings& folders, const std::string& configuration, Strings& warnings);

}  // namespace kpack
