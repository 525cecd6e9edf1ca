// What a CMake build tree says of itself, and where a project's trees are.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace kpack {

constexpr const char* ctest_file = "CTestTestfile.cmake";

class BuildTree {
 public:
  // The one that the folder is, or lies in.
  static std::optional<BuildTree> around(const std::string& folder);

  // From its CMakeCache.txt, or "".
  [[nodiscard]] std::string value(const std::string& name) const;
  [[nodiscard]] std::string source() const { return value("CMAKE_HOME_DIRECTORY"); }
  // The cmake or ctest that it was made with, or else the one on PATH.
  [[nodiscard]] std::string tool(const std::string& name) const;
  // In nanoseconds, when it was last built or configured.
  [[nodiscard]] std::int64_t last_built() const;

  std::string folder;  // Real.

 private:
  std::map<std::string, std::string> cache_;
};

bool is_build_tree(const std::string& folder);
// Throws, with the remedy, if it is not on PATH.
std::string find_cmake_tool(const std::string& name);

// The top of the project that a source folder is part of.
std::optional<std::string> project_around(const std::string& folder);
// Those in and beside the project, and in the current folder. The last built comes first.
std::vector<BuildTree> build_trees_of(const std::string& project);

// The highest folders, at or below this one, that have a CTest file and that `wanted` takes.
Strings ctest_folders(const std::string& folder,
                      const std::function<bool(const std::string&)>& wanted = {});
// The source folder that such a folder was made from, or "".
std::string source_of_ctest_folder(const std::string& folder);

}  // namespace kpack
