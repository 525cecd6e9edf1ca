// The figures of a test, pooled over its attempts. docs/benchmarks.md explains the statistics.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/samples.hpp"
#include "run/events.hpp"

namespace kpack {

struct Record;

// No real measurement is this large, and the square of a larger number could overflow.
constexpr double largest_figure = 1e100;

// What any number of samples say about one quantity.
struct Statistics {
  double value = 0;      // A median.
  double deviation = 0;  // The standard deviation of all the samples.
  double noise = 0;      // The standard error of `value`, allowing for samples that err together.
  std::uint32_t samples = 1;
};

Statistics statistics_of(const Figure& figure);
// Joins measurements of one quantity, such as the rounds of --repeat. `parts` must not be empty.
Statistics pool(const std::vector<Statistics>& parts);

// Returns the figure that `property` records, as with time_ms = "3" or speed = "12.5 GB/s".
std::optional<Figure> figure_from(const Property& property);

struct TestFigure {
  std::string name;
  std::string unit;
  Figure::Better better = Figure::Better::unknown;
  Statistics statistics;
  std::vector<std::size_t> devices;  // Those of the first attempt that gave the figure.
};

// Returns the figures of the attempts of `test` that passed, with a framework's before those from
// properties. Attempts on different models of GPU give separate figures.
std::vector<TestFigure> figures_of(const CaseFinished& test, const Record& record);

// Such as "1.25 ms", "12.5 GB/s" or "3.2M items/s".
std::string describe_quantity(double value, std::string_view unit);
// Such as "1.25 ms ± 2.0%". A single sample has no spread to show.
std::string describe_statistics(const Statistics& statistics, std::string_view unit);

}  // namespace kpack
