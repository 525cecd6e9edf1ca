#pragma once

#include "bundle/bundle.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// Runs --exec. Returns the program's exit code, as a shell would.
int exec_program(const Bundle& bundle, const LauncherOptions& options);

}  // namespace kpack
