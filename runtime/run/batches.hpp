// Divides the cases of one round among processes.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/policy.hpp"

namespace kpack {

struct Batch {
  std::size_t suite = 0;
  Cases cases;  // Empty for a suite that has not been listed, and so runs whole.
};

// Returns the seconds that a case took when it last ran, if that is known.
using Estimate = std::function<std::optional<double>(std::size_t suite, const std::string& name)>;

// Takes one batch for each suite, and returns the batches to run, in order. A single worker runs
// each suite whole. For several, suites are cut into pieces of similar length, longest first.
std::vector<Batch> plan_batches(std::vector<Batch> suites, const RunPolicy& policy,
                                const Estimate& estimate);

}  // namespace kpack
