#pragma once

#include <string>
#include <vector>

namespace kpack {

struct SkipEntry {
  std::string id;  // It may hold wildcards.
  std::string reason;
  std::string place;  // "FILE:LINE".
};

// Each line is an id and then, after a space and `#`, the reason. Throws Fault::usage.
std::vector<SkipEntry> read_skip_file(const std::string& path);

}  // namespace kpack
