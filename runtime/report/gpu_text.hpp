// Describes the GPUs of a host for the terminal.
#pragma once

#include <string>

#include "gpu/devices.hpp"

namespace kpack {

// Returns a text such as "NVIDIA H100 (sm_90)".
std::string describe(const Device& device);
// Returns a text such as "driver 580.95.05, CUDA 13.0", or "".
std::string describe_driver(const Platform& platform);
// Returns a line for each model: "GPU 4, 5: NVIDIA H100 (sm_90); driver 580.95.05, CUDA 13.0".
Strings describe_devices(const Gpus& gpus);
std::string describe(const Diagnostic& diagnostic);

}  // namespace kpack
