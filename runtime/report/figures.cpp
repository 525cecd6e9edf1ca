#include "report/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "base/format.hpp"
#include "report/record.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_samples = std::numeric_limits<std::uint32_t>::max();

// Samples that follow one another share the machine's state, such as its clock rate and its other
// work. So n samples count as only √n independent samples.
double noise_of(double deviation, std::size_t count) {
  return deviation / std::sqrt(std::sqrt(static_cast<double>(count)));
}

bool is_usable(const Figure& figure) {
  return std::abs(figure.value) <= largest_figure && figure.deviation >= 0 &&
         figure.deviation <= largest_figure && figure.samples > 0;
}

// Gathers the measurements of each figure, and keeps the figures in the order in which they came.
class Pools {
 public:
  void add(TestFigure figure, const std::string& models = {}) {
    const auto [entry, is_new] =
        places_.try_emplace({figure.name, figure.unit, models}, figures_.size());
    if (is_new) parts_.emplace_back();
    parts_[entry->second].push_back(figure.statistics);
    if (is_new) figures_.push_back(std::move(figure));
  }

  std::vector<TestFigure> take() {
    for (std::size_t i = 0; i < figures_.size(); ++i) figures_[i].statistics = pool(parts_[i]);
    return std::move(figures_);
  }

 private:
  std::map<std::array<std::string, 3>, std::size_t> places_;
  std::vector<TestFigure> figures_;
  std::vector<std::vector<Statistics>> parts_;  // Parallel to `figures_`.
};

std::vector<TestFigure> figures_of(const Attempt& attempt) {
  Pools pools;
  const auto add = [&](const Figure& figure) {
    if (!is_usable(figure)) return;
    pools.add(
        {figure.name, figure.unit, figure.better, statistics_of(figure), attempt.origin.devices});
  };
  std::set<std::string_view> taken;
  for (const Figure& figure : attempt.result.details.figures) {
    taken.insert(figure.name);
    add(figure);
  }
  for (const Property& property : attempt.result.details.properties) {
    const auto figure = figure_from(property);
    if (figure && !taken.contains(property.name)) add(*figure);
  }
  return pools.take();
}

std::string models_of(const Attempt& attempt, const Record& record) {
  Strings models;
  for (const std::size_t place : attempt.origin.devices) {
    const Device& device = record.gpu.gpus.devices[place];
    models.push_back(device.name + device.abilities.architecture);
  }
  std::sort(models.begin(), models.end());
  return join(models, "\n");
}

}  // namespace

Statistics statistics_of(const Figure& figure) {
  // From few samples, the usual deviation is often far too small. So it only sets a limit.
  constexpr double widest = 3;
  const double spread =
      std::min(figure.deviation, widest * figure.usual_deviation.value_or(figure.deviation));
  return {figure.value, figure.deviation, noise_of(spread, figure.samples),
          static_cast<std::uint32_t>(std::min(figure.samples, most_samples))};
}

Statistics pool(const std::vector<Statistics>& parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<double> values;
  std::vector<double> noises;
  double count = 0;
  double sum = 0;  // Of the distances from the first part, so that equal parts have no spread.
  for (const Statistics& part : parts) {
    values.push_back(part.value);
    noises.push_back(part.noise);
    count += part.samples;
    sum += part.samples * (part.value - values.front());
  }
  double squares = 0;
  for (const Statistics& part : parts) {
    const double distance = part.value - values.front() - sum / count;
    squares +=
        (part.samples - 1) * part.deviation * part.deviation + part.samples * distance * distance;
  }
  // The spread between the parts already holds each part's own noise, but few parts may agree by
  // chance.
  const double spread = std::max(winsorized_deviation(values), median_of(noises));
  return {median_of(values), std::min(std::sqrt(squares / (count - 1)), largest_figure),
          std::min(noise_of(spread, parts.size()), largest_figure),
          static_cast<std::uint32_t>(std::min(count, static_cast<double>(most_samples)))};
}

std::vector<TestFigure> figures_of(const CaseFinished& test, const Record& record) {
  Pools pools;
  for (const Attempt& attempt : test.attempts) {
    if (!attempt.counts || attempt.result.outcome != Outcome::passed) continue;
    for (TestFigure& figure : figures_of(attempt))
      pools.add(std::move(figure), models_of(attempt, record));
  }
  return pools.take();
}

std::string describe_quantity(double value, std::string_view unit) {
  constexpr std::array<std::string_view, 9> prefixes{"n", "µ", "m", "", "k", "M", "G", "T", "P"};
  constexpr std::size_t no_prefix = 3;
  constexpr double rounds_to_1000 = 999.95;
  const bool is_time = unit == "s" || unit.starts_with("s/");
  const bool is_prefixed = unit == "B" || unit.starts_with("B/") || unit == "FLOP/s";
  std::size_t place = no_prefix;
  for (; is_time && value != 0 && std::abs(value) < 1 && place > 0; --place) value *= 1000;
  if (is_prefixed || (!is_time && std::abs(value) >= 1e4)) {
    for (; std::abs(value) >= rounds_to_1000 && place + 1 < prefixes.size(); ++place) value /= 1000;
  }
  const std::string_view prefix = prefixes.at(place);
  if (is_time || is_prefixed) return sformat("{:.4g} {}{}", value, prefix, unit);
  return sformat("{:.4g}{}{}{}", value, prefix, unit.empty() ? "" : " ", unit);
}

std::string describe_statistics(const Statistics& statistics, std::string_view unit) {
  std::string text = describe_quantity(statistics.value, unit);
  if (statistics.samples == 1) return text;
  if (statistics.deviation >= std::abs(statistics.value))
    return sformat("{} ± {}", text, describe_quantity(statistics.deviation, unit));
  return sformat("{} ± {:.1f}%", text, 100 * statistics.deviation / std::abs(statistics.value));
}

}  // namespace kpack
