#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"
#include "run/selection.hpp"

namespace kpack {

// Returns the shard to run. `typed` is the value of --shard: "2/4", or "auto" to read the variables
// of Slurm or a CI service, or "auto/4" for Kubernetes, which does not give the count. Without the
// flag, GTEST_TOTAL_SHARDS and GTEST_SHARD_INDEX apply. Throws Fault::usage.
Shard shard_for(const std::optional<std::string>& typed, const Environment& environment);

}  // namespace kpack
