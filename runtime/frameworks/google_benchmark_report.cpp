#include "frameworks/google_benchmark_report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "frameworks/process_output.hpp"
#include "frameworks/samples.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_line = std::size_t{1024} * 1024;
constexpr std::string_view end_of_row = "    }";

// Takes a quoted string off the front of `text`.
std::string take_string(std::string_view& text) {
  constexpr std::string_view letters = "bfnrt";
  constexpr std::string_view meanings = "\b\f\n\r\t";
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    const bool is_escaped = text[at] == '\\' && at + 1 < text.size();
    const std::size_t letter = is_escaped ? letters.find(text[++at]) : std::string_view::npos;
    value += letter != std::string_view::npos ? meanings[letter] : text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

double number_in(const std::string& text) {
  return std::strtod(text.c_str(), nullptr);
}

double seconds_in(std::string_view unit) {
  if (unit == "ns") return 1e-9;
  if (unit == "us") return 1e-6;
  return unit == "ms" ? 1e-3 : 1;
}

// A benchmark that waits for a GPU asks for real or manual time, and its name then says so. Such a
// benchmark's CPU time tells only how the driver waits.
Figure describe_figure(const std::string& name, const std::string& benchmark) {
  using Better = Figure::Better;
  const bool waits = contains(benchmark, "/manual_time") || contains(benchmark, "/real_time");
  if (name == "real_time" || name == "cpu_time") {
    return {.name = name,
            .unit = "s",
            .better = waits && name == "cpu_time" ? Better::unknown : Better::lower};
  }
  if (name == "bytes_per_second") return {.name = name, .unit = "B/s", .better = Better::higher};
  if (name == "items_per_second")
    return {.name = name, .unit = "items/s", .better = Better::higher};
  return {.name = name};
}

void sum_up(const std::vector<double>& samples, Figure& figure) {
  const std::size_t count = samples.size();
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  figure.value = median_of(samples);
  figure.deviation = count > 1 ? std::sqrt(squares / static_cast<double>(count - 1)) : 0;
  figure.usual_deviation = count > 1 ? winsorized_deviation(samples) : 0;
  figure.samples = count;
}

void add_property(const char* name, const std::string& value, CaseResult& result) {
  const Property property{name, value};
  if (!value.empty() && !contains(result.details.properties, property))
    result.details.properties.push_back(property);
}

}  // namespace

// The newline after a row comes only with the next row, so a row ends at its brace.
void GoogleBenchmarkReport::read(std::string_view bytes) {
  for (const char c : bytes) {
    if (c == '\n') {
      read_line(std::exchange(line_, {}));
    } else if (line_.size() < longest_line) {
      line_ += c;
      if (has_begun_ && line_ == end_of_row) add_row(std::exchange(row_, {}));
    }
  }
}

void GoogleBenchmarkReport::read_line(std::string_view line) {
  if (line == R"(  "benchmarks": [)") {
    has_begun_ = true;
    last_result_ = std::chrono::steady_clock::now();
  }
  has_ended_ |= has_begun_ && line == "}";
  if (!has_begun_ || !line.starts_with("      \"")) return;
  line = trim(line);
  std::string key = take_string(line);
  if (!line.starts_with(": ")) return;
  line.remove_prefix(2);
  // A counter may have any name, but all counters come after the unit of time.
  if (line.starts_with('"')) {
    row_.fields.emplace(std::move(key), take_string(line));
  } else if (row_.fields.contains("time_unit")) {
    row_.counters.emplace_back(std::move(key), number_in(std::string(line)));
  } else {
    row_.fields.emplace(std::move(key), line);
  }
}

void GoogleBenchmarkReport::add_row(Row row) {
  auto& fields = row.fields;
  // The two rows of a complexity belong to a whole family, and follow its last benchmark.
  if (!fields.contains("iterations")) {
    if (!benchmarks_.empty()) add_property("big_o", fields["big_o"], benchmarks_.back().result);
    return;
  }
  Benchmark& benchmark = benchmark_named(fields["run_name"]);
  const std::string instance = fields["family_index"] + fields["per_family_instance_index"];
  if (std::exchange(benchmark.instance, instance) != instance) {
    ++benchmark.instances;
    benchmark.has_repetitions = false;
  }
  benchmark.result.seconds += seconds_since_last_result();
  last_result_ = std::chrono::steady_clock::now();
  benchmark.has_repetitions |= fields["run_type"] != "aggregate";
  add_verdict(row, benchmark);
  if (fields.contains("error_occurred") || fields.contains("skipped")) return;
  add_property("label", fields["label"], benchmark.result);
  add_values(row, benchmark);
}

GoogleBenchmarkReport::Benchmark& GoogleBenchmarkReport::benchmark_named(const std::string& name) {
  const std::string key = name.empty() ? "(unnamed)" : name;
  const auto [place, is_new] = places_.emplace(key, benchmarks_.size());
  if (is_new) benchmarks_.push_back({{key}});
  return benchmarks_[place->second];
}

// One failed repetition fails the benchmark, which skips only if every repetition has skipped.
void GoogleBenchmarkReport::add_verdict(Row& row, Benchmark& benchmark) {
  auto& fields = row.fields;
  CaseResult& result = benchmark.result;
  if (result.outcome == Outcome::failed) return;
  // A statistic's iterations are the repetitions that gave a measurement.
  const bool hides_a_repetition =
      !benchmark.has_repetitions &&
      number_in(fields["iterations"]) < number_in(fields["repetitions"]);
  if (fields.contains("error_occurred") || hides_a_repetition) {
    ++failures_;
    result.outcome = Outcome::failed;
    result.message = hides_a_repetition
                         ? "a repetition gave no measurement, and ReportAggregatesOnly hides why"
                         : "it called SkipWithError: " + fields["error_message"];
  } else if (!fields.contains("skipped")) {
    result.outcome = Outcome::passed;
    result.message.clear();
  } else if (result.outcome == Outcome::not_run) {
    result.outcome = Outcome::skipped;
    result.message = fields["skip_message"].empty() ? "no reason given" : fields["skip_message"];
  }
}

void GoogleBenchmarkReport::add_values(Row& row, Benchmark& benchmark) {
  auto& fields = row.fields;
  const std::string statistic = fields["aggregate_name"];
  if (!statistic.empty() && statistic != "median" && statistic != "stddev") return;
  const auto add = [&](const std::string& name, double value) {
    Figure figure = describe_figure(name, benchmark.result.name);
    if (benchmark.instances > 1) figure.name += sformat(" ({})", benchmark.instances);
    auto series = std::ranges::find(benchmark.series, figure.name,
                                    [](const Series& each) { return each.figure.name; });
    figure.value = NAN;
    if (series == benchmark.series.end()) series = benchmark.series.insert(series, {figure});
    if (!std::isfinite(value)) return;
    if (statistic.empty()) return series->samples.push_back(value);
    (statistic == "median" ? series->figure.value : series->figure.deviation) = value;
    series->figure.samples = whole_number(split(fields["iterations"], ",").front()).value_or(1);
  };
  for (const char* name : {"real_time", "cpu_time"})
    add(name, number_in(fields[name]) * seconds_in(fields["time_unit"]));
  for (const auto& [name, value] : row.counters)
    add(name == "real_time" || name == "cpu_time" ? name + " (counter)" : name, value);
}

double GoogleBenchmarkReport::seconds_since_last_result() const {
  return seconds_since(last_result_);
}

std::vector<CaseResult> GoogleBenchmarkReport::results() const {
  std::vector<CaseResult> results;
  for (const Benchmark& benchmark : benchmarks_) {
    CaseResult& result = results.emplace_back(benchmark.result);
    if (result.outcome != Outcome::passed) continue;
    for (const auto& [statistics, samples] : benchmark.series) {
      Figure figure = statistics;
      if (!samples.empty()) sum_up(samples, figure);
      if (std::isfinite(figure.value) && std::isfinite(figure.deviation))
        result.details.figures.push_back(std::move(figure));
    }
  }
  return results;
}

}  // namespace kpack
