#pragma once

#include "pipeline/plan.hpp"

namespace kpack {

// For --check: runs the new bundle without what it was made from. Throws unless it passes.
void check_bundle(const Options& options, const PlannedBundle& planned);

}  // namespace kpack
