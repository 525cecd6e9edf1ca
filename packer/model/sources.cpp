#include "model/sources.hpp"

#include "bundle/layout.hpp"

namespace kpack {

BundlePath Sources::entry_of(const std::string& location) const {
  return BundlePath(layout::root) /
         (is_within(location, top) ? relative_path(location, top) : name_of(location));
}

BundlePath Sources::place_of(const Root& root) const {
  return root.fixed_place.empty() ? entry_of(root.location) : root.fixed_place;
}

PathMap Sources::known_paths() const {
  PathMap paths = aliases;
  for (const Root& root : roots) {
    for (const auto& spelling : root.spellings) paths.entries.emplace(spelling, place_of(root));
  }
  paths.entries.erase("/");
  return paths;
}

std::string Sources::with_top(const std::string& text) const {
  return replace_all(text, "${KPACK_ROOT}", top);
}

}  // namespace kpack
