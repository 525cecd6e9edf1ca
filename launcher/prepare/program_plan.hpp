#pragma once

#include <string>

#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"

namespace kpack {

// What to append to a program so that it starts through the shim on this host: see
// loader/plan_format.hpp. It is part of the program's name in the cache, so no choice made for one
// host is served to another.
std::string program_tail(const Entry& program, const LibrarySet& set, const Manifest& manifest,
                         const Host& host, const CachePaths& cache);

}  // namespace kpack
