#pragma once

#include "bundle/path_map.hpp"
#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// The stage that makes the bundle's PathMap, and finds the scripts and programs that contain a path
// of the build machine. A project's trees are always mapped. Any other root is mapped only if some
// text or program contains its path, so that the same tests give the same bundle wherever they lie.
PathMap map_paths(const Options& options, const Sources& sources, const FileSet& files,
                  const Suites& suites, const Diagnostics& diagnostics);

}  // namespace kpack
