// Finds the devices of each platform that the tests' environment leaves visible.
#pragma once

#include <string>
#include <vector>

#include "gpu/needs.hpp"
#include "gpu/vendor.hpp"
#include "host/host.hpp"

namespace kpack {

using ProbeRunner = decltype(DeviceSearch::run_probe);

// Looks for each of `platforms`, and returns its devices or the reason why there are none.
// `accelerators` are the platforms that the user declared.
Gpus find_gpus(const Strings& platforms, const std::vector<Accelerator>& accelerators,
               const Host& host, const Environment& environment, const ProbeRunner& run_probe);

// Returns the names or paths of OpenCL's drivers, as the ICD loader finds them.
Strings opencl_drivers(const Environment& environment);

}  // namespace kpack
