#pragma once

#include <map>
#include <memory>
#include <string>

#include "gpu/file_edits.hpp"
#include "gpu/inspect_gpu.hpp"

namespace kpack {

// The edits of each pruned library, by entry.
using PrunedLibraries = std::map<std::string, std::shared_ptr<const FileEdits>>;

// The stage for --prune. It finds, in vendors' libraries, the device code that no architecture of
// --arch can use. That code is blanked later, as the bundle is written.
PrunedLibraries prune_libraries(const Options& options, const Sources& sources, const GpuInfo& gpu,
                                const Diagnostics& diagnostics);

}  // namespace kpack
