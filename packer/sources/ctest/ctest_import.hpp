// Reads a CTest tree through `ctest --show-only=json-v1`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bundle/suite_setup.hpp"
#include "model/diagnostics.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {

constexpr const char* ctest_file = "CTestTestfile.cmake";

struct CtestTest {
  std::string name;
  std::string program;  // An absolute path, or "" if ctest could not find the program.
  SuiteSetup setup;
  std::size_t gpus = 0;
};

struct CtestTree {
  std::string build;   // Real. For an installed tree, the tree's own folder.
  std::string source;  // Real, or "".
  Strings spellings;   // The two folders, both real and as CMake was given them.
  std::optional<BuildTree> cmake;
  std::vector<CtestTest> tests;
};

// Reads the tests of those `folders` of one tree, with their prerequisites. Throws for a test whose
// program is not built.
CtestTree import_ctest(const Strings& folders, const std::string& configuration,
                       const Logger& warn);

// Throws, with the target to build, if a test's program is not there, or one that its wrapper runs.
void refuse_unbuilt(const CtestTree& tree);

// The highest folders, at or below this one, that have a CTest file and that `wanted` takes.
Strings ctest_folders(const std::string& folder,
                      const std::function<bool(const std::string&)>& wanted = {});
// The source folder that such a folder was made from, or "".
std::string source_of_ctest_folder(const std::string& folder);

}  // namespace kpack
