#pragma once

#include <string>
#include <vector>
#include "base/text.hpp"

namespace kpack {

struct SkipEntry {
  std::string id;  // It may hold wildcards.
  std::string reason;
  std::string place;      // "FILE:LINE".
  Strings architectures;  // Patterns. Without any, it holds everywhere.

  // Whether it holds for a suite that may get any of these.
  [[nodiscard]] bool applies_to(const Strings& present) const;
};

// Each line is `[ARCHITECTURES] ID  # reason`, of which only the id is needed. Throws Fault::usage.
std::vector<SkipEntry> read_skip_file(const std::string& path);

}  // namespace kpack
