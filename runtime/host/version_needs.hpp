// Finds which versions of glibc and of the compiler's runtime the host's own libraries need, among
// those that a test may load.
#pragma once

#include "host/host.hpp"

namespace kpack {

// Fills in the needs of `host`, whose other members are known. `environment` is the tests'.
void find_version_needs(const Manifest& manifest, const Environment& environment, Host& host);

// Adds to `needs` what the library at `path` needs, with all that it loads.
void add_version_needs(const std::string& path, const Host& host, VersionNeeds& needs);

}  // namespace kpack
