#include "frameworks/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kpack {

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

// The divisor is Tukey and McLaughlin's, which makes up for the moved values.
double winsorized_deviation(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t moved = values.size() / 5;
  const double low = values[moved];
  const double high = values[values.size() - 1 - moved];
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (double& value : values) {
    value = std::clamp(value, low, high) - low;
    mean += value / count;
  }
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1)) / (1 - 2 * static_cast<double>(moved) / count);
}

}  // namespace kpack
