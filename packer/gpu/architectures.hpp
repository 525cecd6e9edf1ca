// Checks the user's device code against --arch.
#pragma once

#include "bundle/manifest.hpp"
#include "gpu/architecture.hpp"

namespace kpack {

// Throws if the user's own code cannot run on one of the manifest's architectures.
void check_architectures(const Manifest& manifest);

}  // namespace kpack
