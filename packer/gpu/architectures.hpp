// --arch.
#pragma once

#include "bundle/manifest.hpp"

namespace kpack {

// Each value is a list. Throws Fault::usage for an unknown name.
Strings parse_architectures(const Strings& values);

// Throws if the user's own code cannot run on one of the manifest's architectures.
void check_architectures(const Manifest& manifest);

}  // namespace kpack
