// Describes GPUs and device code for the terminal.
#pragma once

#include <string>

#include "bundle/manifest.hpp"
#include "gpu/devices.hpp"

namespace kpack {

// Returns a text such as "NVIDIA H100 (sm_90)".
std::string describe(const Device& device);
// Returns a text such as "driver 580.95.05, CUDA 13.0", or "".
std::string describe_driver(const Platform& platform);
// Returns a line for each model: "GPU 4, 5: NVIDIA H100 (sm_90); driver 580.95.05, CUDA 13.0".
Strings describe_devices(const Gpus& gpus);
std::string describe(const Diagnostic& diagnostic);

// Returns a line for each toolkit, with the versions of its packed libraries.
Strings describe_toolkits(const GpuFacts& facts);
// Returns a line with the targets of the user's own device code, if there is any.
Strings describe_own_code(const GpuFacts& facts);
// Returns a table for each platform, with a row for each file and a column for each architecture.
Strings tabulate_code(const GpuFacts& facts);

}  // namespace kpack
