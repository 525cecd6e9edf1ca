#pragma once

#include "bundle/bundle.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// Unpacks the bundle, and runs or lists its tests. Gives the exit code.
int run_bundle(const Bundle& bundle, const LauncherOptions& options);

}  // namespace kpack
