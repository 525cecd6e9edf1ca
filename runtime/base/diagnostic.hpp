#pragma once

#include <string>

namespace kpack {

// A problem that stands in the way of a run, and what the user can do about it.
struct Diagnostic {
  std::string problem;
  std::string remedy;

  bool operator==(const Diagnostic&) const = default;
};

}  // namespace kpack
