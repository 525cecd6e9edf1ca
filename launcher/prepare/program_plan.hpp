#pragma once

#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"

namespace kpack {

// Returns how to change `program` so that it starts through the shim on this host: see
// loader/plan.hpp. The change counts towards the program's name in the cache, so hosts that share a
// cache never get each other's choice of libraries.
ProgramEdit edit_for_program(const Entry& program, const LibrarySet& set, const Host& host,
                             const CachePaths& cache);

}  // namespace kpack
