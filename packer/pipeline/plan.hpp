#pragma once

#include "bundle/writer.hpp"
#include "model/diagnostics.hpp"
#include "model/own_files.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

struct PlannedBundle {
  Sources sources;
  Plan plan;
};

// Decides all that a bundle will hold. It may build the project, and under --trace run the tests,
// but it does not write the bundle.
PlannedBundle make_plan(const Options& options, const OwnFiles& own,
                        const Diagnostics& diagnostics);

}  // namespace kpack
