// Runs the tests that set up and clean up a suite's fixtures, around --debugger or --exec.
#pragma once

#include <functional>

#include "bundle/manifest.hpp"
#include "prepare/unpacked.hpp"

namespace kpack {

// Runs the set-ups, then `body`, and then the clean-ups, and returns the result of `body`. Throws
// if a set-up fails. The clean-ups run even then, as they do in the build tree.
Ending with_fixtures(const Suite& suite, const Manifest& manifest, const Unpacked& unpacked,
                     const TimeLimits& limits, const std::function<Ending()>& body);

}  // namespace kpack
