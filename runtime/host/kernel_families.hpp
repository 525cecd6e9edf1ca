#pragma once

#include <map>
#include <string>

#include "gpu/device_code.hpp"

namespace kpack {

// Returns the device code of the --kernels files among `files`. Files such as gemm.sm_80.cubin and
// gemm.sm_90.cubin, whose paths differ only in an architecture and the extension, are alternatives.
// They are merged into one entry, under the first file's path.
std::map<std::string, DeviceCode> kernel_families(const std::map<std::string, DeviceCode>& files);

}  // namespace kpack
