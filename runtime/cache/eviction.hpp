#pragma once

#include <cstdint>

#include "cache/places.hpp"

namespace kpack {

constexpr std::uint64_t cache_size_limit = 20'000'000'000;

// Removes what was used least recently until the store is within the limit, but nothing in use.
void evict(const Cache& cache, std::uint64_t limit = cache_size_limit);

}  // namespace kpack
