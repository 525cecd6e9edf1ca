#pragma once

#include <cstdint>
#include <string>

#include "base/environment.hpp"
#include "cache/places.hpp"

namespace kpack {

constexpr std::uint64_t usual_cache_size = 20'000'000'000;

// KPACK_CACHE_SIZE, or else the usual one. Throws Fault::usage.
std::uint64_t cache_size_limit(const Environment& environment);

// Removes what was used least recently until the store is within the limit, but nothing in use.
// With a limit of 0, all else goes too.
void evict(const Cache& cache, const std::string& boot_id, std::uint64_t limit);

}  // namespace kpack
