#pragma once

#include "bundle/writer.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// For --check: runs the new bundle without what it was made from. Throws unless it passes.
void check_bundle(const PackOptions& options, const Plan& plan);

}  // namespace kpack
