#include "sources/cmake/build_tree.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

std::string cmake_lists_in(const std::string& folder) {
  return lower_case(try_read_file(join_path(folder, "CMakeLists.txt")).value_or(""));
}

bool starts_a_project(const std::string& lists) {
  const Strings lines = lines_of(lists);
  return std::ranges::any_of(lines, [](const auto& line) {
    return matches_glob("project(*", replace_all(std::string(trim(line)), " ", ""));
  });
}

bool names_folder(const std::string& lists, const std::string& name) {
  return std::ranges::any_of(lines_of(lists), [&](const std::string& line) {
    const std::string code = line.substr(0, line.find('#'));
    return contains(code, name) && !matches_any({"message*", "option*"}, std::string(trim(code)));
  });
}

}  // namespace

bool is_build_tree(const std::string& folder) {
  return is_file(join_path(folder, "CMakeCache.txt"));
}

std::optional<BuildTree> BuildTree::around(const std::string& folder) {
  BuildTree tree;
  for (tree.folder = real_path(folder); !is_build_tree(tree.folder);
       tree.folder = parent_of(tree.folder)) {
    if (tree.folder == "/") return std::nullopt;
  }
  for (const auto& line : lines_of(read_file(join_path(tree.folder, "CMakeCache.txt")))) {
    const auto equals = line.find('=');
    if (equals != std::string::npos)
      tree.cache_[line.substr(0, std::min(equals, line.find(':')))] = line.substr(equals + 1);
  }
  return tree;
}

std::string BuildTree::value(const std::string& name) const {
  const auto found = cache_.find(name);
  return found != cache_.end() ? found->second : "";
}

// Make's last step removes a folder from CMakeFiles, and Ninja logs each step.
std::int64_t BuildTree::last_built() const {
  std::int64_t latest = 0;
  for (const char* name : {"CMakeFiles", "CMakeFiles/cmake.check_cache", ".ninja_log"}) {
    if (const auto status = status_of(join_path(folder, name)))
      latest = std::max(latest, modified_at(*status));
  }
  return latest;
}

std::string find_cmake_tool(const std::string& name) {
  if (auto path = find_program(name, Environment::inherited())) return *path;
  throw Error(
      sformat("{} was not found, and it is needed for a CMake project", name),
      "install CMake; or pack a folder of built tests, with --plain if it has CTest's files");
}

// A folder with no CMakeLists.txt of its own is part of a project that names it.
std::optional<std::string> project_around(const std::string& folder) {
  std::optional<std::string> top;
  std::string below;
  for (std::string at = real_path(folder); at != "/"; below = name_of(at), at = parent_of(at)) {
    const std::string lists = cmake_lists_in(at);
    const bool is_part = below.empty() || names_folder(lists, lower_case(below));
    if (!lists.empty() && !is_part) break;
    if (starts_a_project(lists)) top = at;
    if (status_of(join_path(at, ".git"))) break;
  }
  return top;
}

std::vector<BuildTree> build_trees_of(const std::string& project) {
  Strings caches = paths_matching(absolute_path(""), "*/CMakeCache.txt");
  caches.push_back(absolute_path("CMakeCache.txt"));
  for (const char* pattern : {".", "*", "*/*", "out/build/*", "build/*/*", "../*", "../build*/*"}) {
    for (auto& path : paths_matching(project, join_path(pattern, "CMakeCache.txt")))
      caches.push_back(std::move(path));
  }
  for (auto& path : paths_matching(absolute_path(""), "kpack-build/*/CMakeCache.txt"))
    caches.push_back(std::move(path));
  std::vector<BuildTree> trees;
  for (const auto& cache : caches) {
    const auto tree = try_read_file(cache) ? BuildTree::around(parent_of(cache)) : std::nullopt;
    if (!tree || try_real_path(tree->source()) != project) continue;
    if (std::ranges::count(trees, tree->folder, &BuildTree::folder) == 0) trees.push_back(*tree);
  }
  std::ranges::stable_sort(trees, std::greater(), &BuildTree::last_built);
  return trees;
}

}  // namespace kpack
