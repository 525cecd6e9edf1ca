// Where the target keeps the libraries that a bundle leaves to it.
#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"
#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

// As ld.so would: by LD_LIBRARY_PATH, its cache, and the system's and the driver's folders.
// `known_path` is tried after the first of those.
std::optional<std::string> find_host_library(const std::string& name, const Host& host,
                                             const std::string& known_path = {});

// Fills in the host's toolkit, for a lean bundle. The first copy that is new enough is taken.
void find_toolkit(const std::vector<HostNeed>& needs, const Environment& environment, Host& host);

}  // namespace kpack
