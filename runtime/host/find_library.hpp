// Where the target keeps the libraries that a bundle leaves to it.
#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"
#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

// Searches for a library as ld.so would: in LD_LIBRARY_PATH, in ld.so's cache, and in the system's
// and the drivers' folders. `known_path` is tried right after LD_LIBRARY_PATH.
std::optional<std::string> find_host_library(const std::string& name, const Host& host,
                                             const std::string& known_path = {});

// Finds the toolkit libraries that a lean bundle leaves to the host, and records them in `host`.
// For each library, the first copy that is new enough is taken.
void find_toolkit(const std::vector<HostNeed>& needs, const Environment& environment, Host& host);

}  // namespace kpack
