// CUDA's versions and errors. A version is "MAJOR.MINOR", or "" where it is not known.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostic.hpp"

namespace kpack {

// The oldest driver that runs programs of this toolkit: "580" for any CUDA 13.
std::string oldest_driver_for(std::string_view cuda_version);
// `driver` is the CUDA version that the driver reports. Within a major version, any will do.
bool driver_runs_toolkit(std::string_view driver, std::string_view toolkit);
// The CUDA version that brought this PTX ISA. An older driver cannot compile it.
std::string cuda_version_of_ptx(std::string_view isa_version);
// From cuDriverGetVersion: 13020 is "13.2".
std::string cuda_version_from_number(unsigned long number);

// For a code of the driver or the runtime, which number them alike.
Diagnostic explain_cuda_error(unsigned long code);

}  // namespace kpack
