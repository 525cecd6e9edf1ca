// Reads the device code in a file, with no vendor's tools.
#pragma once

#include <map>
#include <string>

#include "gpu/formats.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Reads each file once. What is damaged or unknown gets a warning.
class Inventory {
 public:
  explicit Inventory(Notes& notes) : notes_(notes) {}

  // Of a program, a library, or a loose file of any kind. The path is real.
  const FoundCode& read(const std::string& path);

 private:
  Notes& notes_;
  std::map<std::string, FoundCode> files_;
};

// Throws at damage, and for a file that is binary and of no known kind.
void read_device_code(const std::string& path, FoundCode& found);

// The patterns by which a binary that ROCm's own kpack has split finds its archives. They are
// relative to its folder, and have a `*` for the architecture.
Strings rocm_archive_patterns(const std::string& path);

}  // namespace kpack
