// The GPU driver belongs to the host: its libraries must match the kernel module's version.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

// By file name or SONAME. ROCm has none, since all of its libraries can be packed.
bool is_driver_library(const std::string& name);

// Where some hosts keep the driver without telling ld.so.
Strings driver_folders(const std::string& triplet);

}  // namespace kpack
