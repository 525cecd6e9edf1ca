#pragma once

#include "bundle/writer.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Runs each suite of a plan once, in place, and gives what the plan lacks of what they opened.
Traced trace_suites(const Plan& plan, const std::string& root, const PackOptions& options,
                    Notes& notes);

}  // namespace kpack
