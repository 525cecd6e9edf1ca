// How the trees of the common build systems are recognized, whether or not kpack reads their tests.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"

namespace kpack {

struct BuildSystem {
  std::string name;
  Strings markers;  // The top of a build tree has all of these.
  // The markers may also lie among the sources, where they do not mark a folder to leave out.
  bool builds_in_place = false;
  // Why a tree that no TestSource has taken is refused. Empty if it is packed as a plain folder.
  std::string refusal;
  std::string how_to_list;   // A command that names the tree's tests, or "".
  bool is_only_top = false;  // The folders below the markers are sources, and not the build's.
  std::string folder_name;   // If set, the top of a tree always has this name.
};

// Returns the system of which `folder` is the top of a build tree, or null.
const BuildSystem* build_system_at(const std::string& folder);

struct TreeTop {
  const BuildSystem* system = nullptr;
  std::string folder;
};

// Returns the nearest build tree that is or holds the real path `folder`.
std::optional<TreeTop> build_tree_around(const std::string& folder);

}  // namespace kpack
