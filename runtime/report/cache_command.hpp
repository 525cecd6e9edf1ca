// `kpack cache ACTION`, which is also a bundle's `--cache ACTION`.
#pragma once

#include <string>

namespace kpack {

// Carries out `action`, which is list, prune or clear, on the cache in KPACK_CACHE_DIR. If that
// variable is unset, acts on every default place that has a cache.
void run_cache_command(const std::string& action);

}  // namespace kpack
