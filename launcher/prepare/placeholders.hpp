// A file that the packer left out keeps its name in the run's tree, as a placeholder. Listings are
// then as in place, and the redirector can tell when a test reaches for the file.
#pragma once

#include <vector>

#include "bundle/index.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

constexpr const char* environment_marker = "pyvenv.cfg";

// Returns the omissions that get a placeholder on this host.
std::vector<Omission> omissions_with_placeholders(const Manifest& manifest);
// Returns the placeholders of `omissions`, for WorkspaceOptions::extras.
std::vector<Entry> placeholders_for(const std::vector<Omission>& omissions);

}  // namespace kpack
