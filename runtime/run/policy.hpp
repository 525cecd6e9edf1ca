#pragma once

#include <cstddef>

#include "base/text.hpp"
#include "frameworks/framework.hpp"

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
  Strings arguments;   // For the test programs.
  Strings for_pytest;  // The options that are not ours.

  // Each round has an order of its own.
  [[nodiscard]] RunPolicy in_round(std::size_t round) const {
    RunPolicy policy = *this;
    if (shuffle_seed != 0)
      policy.shuffle_seed = static_cast<unsigned>(1 + (shuffle_seed - 1 + round) % largest_seed);
    return policy;
  }
};

}  // namespace kpack
