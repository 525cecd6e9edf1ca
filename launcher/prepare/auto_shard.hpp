#pragma once

#include <optional>

#include "base/environment.hpp"
#include "run/selection.hpp"

namespace kpack {

// This process's place, by the variables of Slurm or of a CI service. `count` is for Kubernetes,
// which gives none. Throws Fault::usage.
Shard auto_shard(const Environment& environment, std::optional<std::size_t> count);

}  // namespace kpack
