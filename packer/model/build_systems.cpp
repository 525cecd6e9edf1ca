#include "model/build_systems.hpp"

#include <algorithm>
#include <vector>

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

const std::vector<BuildSystem>& build_systems() {
  static const std::vector<BuildSystem> systems{
      // A test's data may have one of these names, so each system has two where it can.
      {"CMake", {"CMakeCache.txt", "CMakeFiles"}},
      {"Meson", {"meson-private/coredata.dat"}},
      {"Autoconf", {"config.status", "config.log"}, true},
  };
  return systems;
}

}  // namespace

const BuildSystem* build_system_at(const std::string& folder) {
  const auto is_there = [&](const std::string& marker) {
    return link_status_of(join_path(folder, marker)).has_value();
  };
  for (const BuildSystem& system : build_systems()) {
    if (std::ranges::all_of(system.markers, is_there)) return &system;
  }
  return nullptr;
}

std::optional<TreeTop> build_tree_around(const std::string& folder) {
  for (std::string top = folder; top != "/"; top = parent_of(top)) {
    if (const BuildSystem* system = build_system_at(top)) return TreeTop{system, top};
  }
  return std::nullopt;
}

}  // namespace kpack
