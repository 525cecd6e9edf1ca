// Reads the device code in a file, with no vendor's tools.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/formats.hpp"
#include "model/vendor_packing.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Reads each file once. Damaged or unknown code gets a warning.
class Inventory {
 public:
  explicit Inventory(Notes& notes) : notes_(notes) {}

  // `path` is the real path of a program, a library, or a loose file of any kind.
  const FoundCode& read(const std::string& path);

 private:
  Notes& notes_;
  std::map<std::string, FoundCode> files_;
};

// Adds the code in a file to `found`. Throws at damage, and for a binary file of no known format.
void read_device_code(const std::string& path, FoundCode& found);

// Returns where the binary at `path` looks for archives of its own device code, if anywhere.
std::vector<CodeArchive> code_archives_of(const std::string& path, const VendorPacking& vendor);
inline std::vector<CodeArchive> rocm_archive_patterns(const std::string& path) {
  return code_archives_of(path, vendor_packings().at(1));
}

}  // namespace kpack
