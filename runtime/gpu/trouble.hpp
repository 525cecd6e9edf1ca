#pragma once

#include <string>

namespace kpack {

// Something that stands in the way of a run, and what to do about it.
struct Trouble {
  std::string problem;
  std::string remedy;

  bool operator==(const Trouble&) const = default;
};

}  // namespace kpack
