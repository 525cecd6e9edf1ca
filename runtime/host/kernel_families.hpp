#pragma once

#include <map>
#include <string>

#include "gpu/device_code.hpp"

namespace kpack {

// The code of the --kernels files. Those whose paths differ only in an architecture and their
// extension, as gemm.sm_80.cubin and gemm.sm_90.cubin do, are alternatives. They count as one,
// under the first one's path.
std::map<std::string, DeviceCode> kernel_families(const std::map<std::string, DeviceCode>& files);

}  // namespace kpack
