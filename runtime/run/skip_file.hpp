#pragma once

#include <string>
#include <vector>
#include "base/text.hpp"

namespace kpack {

struct SkipEntry {
  std::string id;  // It may contain wildcards.
  std::string reason;
  std::string place;      // "FILE:LINE".
  Strings architectures;  // Patterns. With none, the entry applies to every device.

  // Whether the entry applies to a suite whose devices have the architectures in `present`.
  [[nodiscard]] bool applies_to(const Strings& present) const;
};

// Each line is `[ARCHITECTURES] ID  # reason`, of which only the id is needed. Throws Fault::usage.
std::vector<SkipEntry> read_skip_file(const std::string& path);

}  // namespace kpack
