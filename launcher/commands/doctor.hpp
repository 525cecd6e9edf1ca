#pragma once

#include "bundle/bundle.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// Runs --doctor, which says whether this host can run the tests. Returns the exit code.
int run_doctor(const Bundle& bundle, const LauncherOptions& options);

}  // namespace kpack
