#pragma once

#include "bundle/writer.hpp"
#include "gpu/inspect_gpu.hpp"
#include "gpu/prune.hpp"
#include "libraries/libraries.hpp"
#include "model/own_files.hpp"
#include "paths/map_paths.hpp"

namespace kpack {

// The last stage, and the only code of the packer that writes a Manifest. It joins what the other
// stages found, and adds kpack's own files and the licences.
Plan assemble(const Options& options, const OwnFiles& own, const Sources& sources,
              const FileSet& selected, const Libraries& libraries, const Suites& suites,
              const GpuInfo& gpu, const PrunedLibraries& pruned, const Paths& paths);

}  // namespace kpack
