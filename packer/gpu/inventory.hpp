// Reads the device code in a file, with no vendor's tools.
#pragma once

#include <string>
#include <vector>

#include "gpu/formats.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {

// Adds the code in a file to `found`. Throws at damage, and for a binary file of no known format.
void read_device_code(const std::string& path, FoundCode& found);

// Returns where the binary at `path` looks for archives of its own device code, if anywhere.
std::vector<CodeArchive> code_archives_of(const std::string& path, const VendorPacking& vendor);

}  // namespace kpack
