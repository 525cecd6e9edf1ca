#pragma once

#include "options/options.hpp"

namespace kpack {

// What kpack.toml says, if there is one, then its profile, and then the flags. A mistake in the
// file throws, with its line and column.
Options load_options(Options flags);

// Throws for a path in the file that leads nowhere, unless a stage may yet build it.
void check_paths(const Options& options);

}  // namespace kpack
