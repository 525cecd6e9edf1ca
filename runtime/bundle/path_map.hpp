#pragma once

#include <map>
#include <string>

#include "base/path.hpp"
#include "base/text.hpp"
#include "bundle/layout.hpp"

namespace kpack {

// Where paths of the build machine lie in a bundle. For example, {"/home/me/src", "root/src"} says
// that /home/me/src/data/a.txt has become root/src/data/a.txt in the run's tree.
//
// The packer makes one map, and the launcher hands it to the redirector.
struct PathMap {
  std::map<std::string, std::string> entries;  // By the path on the build machine.
  // The top of the repository around those paths, if they do not cover it. Tests must not reach it.
  std::string project;

  // The entry that `path` has become, by the longest match, or "" if the path is not mapped.
  [[nodiscard]] std::string entry_for(const std::string& path) const {
    const std::string normal = normal_path(path);
    for (std::string start = normal; start.size() > 1; start = parent_of(start)) {
      const auto found = entries.find(start);
      if (found != entries.end()) return found->second + normal.substr(start.size());
    }
    return {};
  }

  // The build machine's path for `entry`, which lies below layout::above. The entry of what lay
  // beside a Python package is named by the path that the tests see.
  [[nodiscard]] std::string origin_of(const std::string& entry) const {
    const std::string path = "/" + layout::inner_path(entry);
    const std::string packed = is_within(path, layout::python_alias) ? entry_for(path) : "";
    return is_within(packed, layout::system) ? "/" + layout::inner_path(packed) : path;
  }
};

}  // namespace kpack
