// GPUs and device code, for people.
#pragma once

#include <string>

#include "bundle/manifest.hpp"
#include "gpu/devices.hpp"

namespace kpack {

// "NVIDIA H100 (sm_90)".
std::string describe(const Device& device);
// "driver 580.95.05, CUDA 13.0", or "".
std::string describe_driver(const Platform& platform);
// A line for each kind: "GPU 4, 5: NVIDIA H100 (sm_90); driver 580.95.05, CUDA 13.0".
Strings describe_devices(const Gpus& gpus);
std::string describe(const Diagnostic& trouble);

// The toolkits with their libraries' versions, and the architectures of the user's own code.
Strings describe_toolkits(const GpuFacts& facts);
Strings describe_own_code(const GpuFacts& facts);
// A table of file by architecture, for each platform.
Strings tabulate_code(const GpuFacts& facts);

}  // namespace kpack
