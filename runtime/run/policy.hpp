#pragma once

#include <cstddef>

#include "base/text.hpp"

namespace kpack {

// How the selected tests are to be run.
struct RunPolicy {
  bool list_only = false;
  std::size_t workers = 1;
  std::size_t max_failures = 0;  // 0 for no limit.
  std::size_t retries = 0;
  std::size_t rounds = 1;
  bool isolate = false;
  bool run_disabled = false;
  unsigned shuffle_seed = 0;
  Strings arguments;  // For the test programs.
};

}  // namespace kpack
