#pragma once

#include <string>

namespace kpack {

// Something that stands in the way of a run, and what to do about it.
struct Diagnostic {
  std::string problem;
  std::string remedy;

  bool operator==(const Diagnostic&) const = default;
};

}  // namespace kpack
