#pragma once

#include <vector>

#include "libraries/libraries.hpp"

namespace kpack {

struct GpuInfo {
  GpuFacts facts;
  std::vector<GpuNeed> needs;     // In the order of the suites.
  std::vector<HostNeed> drivers;  // For each suite that can use just one kind of device.
  FileSet files;                  // The side files, on top of the libraries.
};

// The stage that reads the device code, adds the GPU libraries' side files, and works out which
// devices each suite needs. Throws if the user's own code cannot run on an architecture of --arch.
GpuInfo inspect_gpu(const Options& options, const Sources& sources, const Libraries& libraries,
                    const Suites& suites, const Diagnostics& diagnostics);

}  // namespace kpack
