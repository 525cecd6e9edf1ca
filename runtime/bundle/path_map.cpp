#include "bundle/path_map.hpp"

#include "base/path.hpp"

namespace kpack {

std::string PathMap::entry_for(const std::string& path) const {
  const std::string normal = normal_path(path);
  for (std::string start = normal; start.size() > 1; start = parent_of(start)) {
    const auto found = entries.find(start);
    if (found != entries.end()) return found->second + normal.substr(start.size());
  }
  return {};
}

}  // namespace kpack
