#pragma once

#include <vector>

#include "bundle/omission.hpp"
#include "bundle/path_map.hpp"
#include "files/held_names.hpp"
#include "libraries/libraries.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

struct Paths {
  PathMap map;
  std::vector<Omission>
      surroundings;  // What lies outside the roots, where a test may reach for it.
};

// The stage that says where each path of the build machine leads on the target.
Paths map_paths(const Options& options, const Sources& sources, const FileSet& files,
                const HeldNames& held, const TracedOpens& traced);

}  // namespace kpack
