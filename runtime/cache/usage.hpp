// Measures the contents of a cache, for `kpack cache`.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cache/places.hpp"

namespace kpack {

struct TreeUsage {
  std::uint64_t bytes = 0;  // Includes the files that the tree shares with other trees.
  time_t last_used = 0;
  bool in_use = false;
  Strings largest;  // The names of its files, from the largest down.
};

struct CacheUsage {
  std::uint64_t bytes = 0;  // The total size of the files in the store.
  std::size_t files = 0;
  std::vector<TreeUsage> trees;  // The most recently used tree comes first.
  Strings kept_runs;
};

CacheUsage measure_cache(const Cache& cache, const std::string& boot_id);

}  // namespace kpack
