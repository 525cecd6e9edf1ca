// Reads a CMake build tree's cache, and finds a project's build trees.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace kpack {

class BuildTree {
 public:
  // The build tree that the folder is, or lies in.
  static std::optional<BuildTree> around(const std::string& folder);

  // The value of a variable in the CMakeCache.txt, or "".
  [[nodiscard]] std::string value(const std::string& name) const;
  [[nodiscard]] std::string source() const { return value("CMAKE_HOME_DIRECTORY"); }
  // When the tree was last built or configured, in nanoseconds.
  [[nodiscard]] std::int64_t last_built() const;

  std::string folder;  // Real.

 private:
  std::map<std::string, std::string> cache_;
};

bool is_build_tree(const std::string& folder);
// The path of one of CMake's programs. Throws, with the remedy, if the program is not on PATH.
std::string find_cmake_tool(const std::string& name);

// The top of the project that a source folder is part of.
std::optional<std::string> project_around(const std::string& folder);
// The project's build trees in it, beside it and in the current folder. The last built comes first.
std::vector<BuildTree> build_trees_of(const std::string& project);

// Quotes `text` as one argument of a CMake command, in which nothing is expanded.
inline std::string cmake_quote(const std::string& text) {
  std::string level = "=";
  while (contains(text + "]", std::string("]").append(level).append("]"))) level += '=';
  return join({"[", "[" + text + "]", "]"}, level);
}

}  // namespace kpack
