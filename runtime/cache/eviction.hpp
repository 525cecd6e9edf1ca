#pragma once

#include <cstdint>
#include <string>

#include "base/environment.hpp"
#include "cache/places.hpp"

namespace kpack {

constexpr std::uint64_t usual_cache_size = 20'000'000'000;

// Returns KPACK_CACHE_SIZE from `environment` in bytes, or usual_cache_size if it is unset. Throws
// Fault::usage if the value is not a size.
std::uint64_t cache_size_limit(const Environment& environment);

// Removes the least recently used files, library trees and spare trees from `cache` until its store
// and its spare trees hold at most `limit` bytes. Nothing in use is removed. A limit of 0 removes
// everything else.
void evict(const Cache& cache, const std::string& boot_id, std::uint64_t limit);

}  // namespace kpack
