// Shares the cases of a round out among processes.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/policy.hpp"

namespace kpack {

struct Batch {
  std::size_t suite = 0;
  Cases cases;  // Without any, the whole of a suite that has not been listed.
};

// How long a case took the last time.
using Estimate = std::function<std::optional<double>(std::size_t suite, const std::string& name)>;

// Takes a batch for each suite, and gives those to run, in order. One worker takes each suite as
// it comes. For more, suites are cut into pieces of like length, and the longest go first.
std::vector<Batch> plan_batches(std::vector<Batch> suites, const RunPolicy& policy,
                                const Estimate& estimate);

}  // namespace kpack
