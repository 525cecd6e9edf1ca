// Narrows a pack to the tests that -k, -m and --target ask for.
#pragma once

#include <functional>
#include <vector>

#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Returns the suites that a pack of `sources` would have, with their frameworks and GPU needs.
using SurveySuites = std::function<std::vector<Suite>(const Sources& sources)>;

// Returns `sources` with only the tests of the part, and their prerequisites. Throws if the part is
// empty, or if one of its tests is not built.
Sources choose_part(const Options& options, Sources sources, const SurveySuites& survey,
                    const Diagnostics& diagnostics);

}  // namespace kpack
