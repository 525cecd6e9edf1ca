#pragma once

#include "libraries/libraries.hpp"

namespace kpack {

// The stage that decides which executables are tests and which are helpers, finds each test's
// framework, and notes the interpreters that scripts need. Throws for a --tests path that gives no
// test, and for a declared test whose program cannot run.
Suites identify_suites(const Options& options, const Sources& sources, const Libraries& libraries,
                       const Diagnostics& diagnostics);

}  // namespace kpack
