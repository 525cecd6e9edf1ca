#pragma once

#include "bundle/bundle.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// For --doctor. Gives the exit code.
int run_doctor(const Bundle& bundle, const LauncherOptions& options);

}  // namespace kpack
