// Reads a CTest tree through `ctest --show-only=json-v1`, and adds its tests to the sources.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/suite_setup.hpp"
#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {

constexpr const char* ctest_file = "CTestTestfile.cmake";

struct CtestTest {
  std::string name;
  std::string program;  // An absolute path, or "" if ctest could not find the program.
  SuiteSetup setup;
  std::string unbuilt;  // See TestSpec for these two.
  std::string how_to_build;
  std::size_t gpus = 0;       // How many requirements for a GPU its RESOURCE_GROUPS have.
  std::size_t gpu_slots = 0;  // The slots of those requirements together.

  // The properties that relate the test to other tests.
  Strings depends;
  Strings sets_up;
  Strings cleans_up;
  Strings requires_fixtures;
  bool is_wanted = true;  // False for a test of another folder, which comes only as a prerequisite.
  std::set<std::string> ignored;  // The test's properties that kpack does not honour.
};

struct CtestTree {
  std::string build;   // Real. For an installed tree, the tree's own folder.
  std::string source;  // Real, or "".
  Strings spellings;   // The two folders, both real and as CMake was given them.
  std::optional<BuildTree> cmake;
  std::vector<CtestTest> tests;
};

// Reads the tests of those `folders` of one tree, with their prerequisites.
CtestTree import_ctest(const Strings& folders, const std::string& configuration,
                       const Logger& warn);

// Returns the highest folders at or below `folder` that have a CTest file and that `wanted` takes.
Strings ctest_folders(const std::string& folder,
                      const std::function<bool(const std::string&)>& wanted = {});
// Returns the source folder from which CMake generated the CTest file in `folder`, or "".
std::string source_of_ctest_folder(const std::string& folder);

// Fills in each test's ordering, makes the names unique, and drops the tests that are neither
// wanted nor a prerequisite. Throws if tests wait for one another in a circle.
void order_tests(std::vector<CtestTest>& tests);

// Adds a tree's tests to `sources`. The cases that gtest_discover_tests made of one GoogleTest
// program are joined into one suite, so that they can share a process.
void add_ctest_tests(const CtestTree& tree, Sources& sources);

// Adds to `sources` the programs outside the tree that its tests' commands name, such as cmake.
// Warns of each test that needs something else from outside.
void add_ctest_tools(const CtestTree& tree, Sources& sources, const Logger& warn);

}  // namespace kpack
