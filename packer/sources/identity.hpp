#pragma once

#include "bundle/manifest.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Gives the bundle its name, and a version such as 1.0.0+git1a2b3c4.dirty.
void identify(const PackOptions& options, Manifest& manifest);

}  // namespace kpack
