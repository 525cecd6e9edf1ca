// Statistics that a few disturbed samples, such as a GPU's cold first call, do not move.
#pragma once

#include <vector>

namespace kpack {

double median_of(std::vector<double> values);

// The standard deviation, once the highest and the lowest fifth of `values` have been moved to the
// nearest of the rest. There must be two values or more.
double winsorized_deviation(std::vector<double> values);

// Estimates the standard deviation from the interquartile range, as for a normal distribution.
constexpr double deviation_from_quartiles(double range) {
  return range / 1.349;
}

}  // namespace kpack
