#pragma once

#include <map>
#include <string>

#include "base/path.hpp"
#include "base/text.hpp"

namespace kpack {

// Where paths of the build machine lie in a bundle. For example, {"/home/me/src", "root/src"} says
// that /home/me/src/data/a.txt has become root/src/data/a.txt in the run's tree.
//
// The packer makes one map. The launcher applies it to commands, variables and scripts, and hands
// it to the redirector and to the mount namespace.
struct PathMap {
  std::map<std::string, std::string> entries;  // By the path on the build machine.
  Strings rewritten;   // The scripts that contain such a path. Each run rewrites its own copy.
  Strings redirected;  // The programs that may contain such a path. Sorted.

  // The entry that `path` has become, by the longest match, or "" if the path is not mapped.
  [[nodiscard]] std::string entry_for(const std::string& path) const {
    const std::string normal = normal_path(path);
    for (std::string start = normal; start.size() > 1; start = parent_of(start)) {
      const auto found = entries.find(start);
      if (found != entries.end()) return found->second + normal.substr(start.size());
    }
    return {};
  }
};

}  // namespace kpack
