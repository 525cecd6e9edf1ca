#pragma once

#include <string>

#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"

namespace kpack {

// Returns the bytes to append to `program` so that it starts through the shim on this host: see
// loader/plan_format.hpp. The bytes count towards the program's name in the cache, so hosts that
// share a cache never get each other's choice of libraries.
std::string program_tail(const Entry& program, const LibrarySet& set, const Manifest& manifest,
                         const Host& host, const CachePaths& cache);

}  // namespace kpack
