// Finds the interpreters that run a test, which become labels, so that -m 'not bash' can leave the
// test out on a host that has no bash.
#pragma once

#include "base/text.hpp"
#include "model/sources.hpp"

namespace kpack {

// Returns names such as "bash", "perl" and "python3". The interpreter may be the test's program, or
// stand in its #! line, or follow a launcher such as `env`, `mpiexec` or `cmake -E env`.
Strings interpreters_of(const TestSpec& test, const Sources& sources);

}  // namespace kpack
