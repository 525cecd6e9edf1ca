// `kpack cache ACTION`, which is also a bundle's `--cache ACTION`.
#pragma once

#include <string>

namespace kpack {

// list, prune or clear. It acts on KPACK_CACHE_DIR or, without that, on each place that has a
// cache.
void run_cache_command(const std::string& action);

}  // namespace kpack
