// Reads the JSON file of Google Benchmark while the program is still writing it.
//
// A JSON parser would refuse the file: it is unfinished after a crash, it spells out NaN, and its
// names may be any bytes. The writer puts each member on a line of its own, so lines are read.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frameworks/outcome.hpp"

namespace kpack {

class GoogleBenchmarkReport {
 public:
  void read(std::string_view bytes);

  // The file is the report that was asked for, and the first benchmark is about to run.
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool has(const std::string& name) const { return places_.contains(name); }
  [[nodiscard]] std::size_t size() const { return benchmarks_.size(); }
  [[nodiscard]] std::size_t failures() const { return failures_; }
  [[nodiscard]] double seconds_since_last_result() const;
  // One result for each name, in the order in which the benchmarks ended.
  [[nodiscard]] std::vector<CaseResult> results() const;

 private:
  // One repetition, or one statistic of all the repetitions.
  struct Row {
    std::map<std::string, std::string> fields;
    std::vector<std::pair<std::string, double>> counters;
  };
  struct Series {
    Figure figure;  // From the statistics, which count only if there are no samples.
    std::vector<double> samples;
  };
  struct Benchmark {
    CaseResult result;
    std::vector<Series> series;
    std::string instance;       // Tells apart the benchmarks that share a name.
    std::size_t instances = 0;  // How many of those have been seen.
    bool has_repetitions = false;
  };

  void read_line(std::string_view line);
  void add_row(Row row);
  Benchmark& benchmark_named(const std::string& name);
  void add_verdict(Row& row, Benchmark& benchmark);
  static void add_values(Row& row, Benchmark& benchmark);

  std::string line_;
  Row row_;
  std::vector<Benchmark> benchmarks_;
  std::unordered_map<std::string, std::size_t> places_;  // In benchmarks_, by name.
  std::size_t failures_ = 0;
  std::chrono::steady_clock::time_point last_result_ = std::chrono::steady_clock::now();
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace kpack
