#pragma once

#include "libraries/libraries.hpp"

namespace kpack {

// Runs each suite once, in place, and tells what the packed programs opened beyond `libraries`.
TracedOpens trace_suites(const Options& options, const Sources& sources, const Libraries& libraries,
                         const Suites& suites, const Diagnostics& diagnostics);

}  // namespace kpack
