#include "model/build_systems.hpp"

#include <algorithm>
#include <vector>

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

const std::vector<BuildSystem>& build_systems() {
  constexpr const char* unread = "whose tests kpack does not read";
  static const std::vector<BuildSystem> systems{
      // A test's data may have one of these names, so each system has two where it can.
      {"CMake", {"CMakeCache.txt", "CMakeFiles"}},
      {"Meson", {"meson-private/coredata.dat"}, false, "which declares no tests there"},
      {"Autoconf", {"config.status", "config.log"}, true, "which has no Automake TESTS there"},
      // bazel-bin and bazel-out are links from the workspace into the folder that has execroot.
      {"Bazel", {"DO_NOT_BUILD_HERE", "execroot"}, false, unread, "bazel query 'tests(//...)'"},
      {"Bazel", {"bazel-bin", "bazel-out"}, true, unread, "bazel query 'tests(//...)'", true},
      {"Buck2", {"v2"}, false, unread, "buck2 uquery 'kind(test, //...)'", false, "buck-out"},
      {"GN",
       {"args.gn", "build.ninja"},
       false,
       unread,
       "gn ls . --type=executable --testonly=true"},
      // Cargo also marks its folder as a cache, which is the rule that leaves it out.
      {"Cargo", {".rustc_info.json", "CACHEDIR.TAG"}, true, unread, "cargo test --no-run"},
      {"SCons", {".sconsign.dblite"}, true, unread},
      {"Waf", {"c4che/build.config.py"}, false, unread},
      {"qmake", {".qmake.stash", "Makefile"}, true, unread},
      {"Xmake", {"xmake.lua", ".xmake"}, true, unread},
  };
  return systems;
}

}  // namespace

const BuildSystem* build_system_at(const std::string& folder) {
  const auto is_there = [&](const std::string& marker) {
    return link_status_of(join_path(folder, marker)).has_value();
  };
  for (const BuildSystem& system : build_systems()) {
    if (!system.folder_name.empty() && name_of(folder) != system.folder_name) continue;
    if (std::ranges::all_of(system.markers, is_there)) return &system;
  }
  return nullptr;
}

std::optional<TreeTop> build_tree_around(const std::string& folder) {
  for (std::string top = folder; top != "/"; top = parent_of(top)) {
    const BuildSystem* system = build_system_at(top);
    if (system != nullptr && (top == folder || !system->is_only_top)) return TreeTop{system, top};
  }
  return std::nullopt;
}

}  // namespace kpack
