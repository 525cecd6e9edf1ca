#pragma once

#include "options/options.hpp"
#include "pipeline/plan.hpp"

namespace kpack {

// `--check`: runs the tests from the new bundle and in place. Throws if a test's outcome differs,
// or if a test fails for another reason than the want of a GPU.
void check_bundle(const Options& options, const PlannedBundle& planned);

}  // namespace kpack
