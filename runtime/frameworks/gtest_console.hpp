#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frameworks/excerpt.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

// Follows GoogleTest's console, to tell whose output is whose and where a crash happened.
// A test can forge or silence these markers, so they alone never make a pass.
class GtestConsole {
 public:
  enum class Stage { unknown, global_set_up, cases, global_tear_down, finished };

  void read(std::string_view output);

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::string& current_case() const { return current_; }
  [[nodiscard]] std::size_t cases_begun() const { return cases_begun_; }
  // The case that began and has not ended.
  [[nodiscard]] std::optional<CaseResult> running() const;
  // The cases that ended, as the markers have them. Output is kept for those that did not pass.
  [[nodiscard]] const std::vector<CaseResult>& ended() const { return ended_; }
  [[nodiscard]] const CaseResult* result_of(const std::string& name) const;  // One of those.
  // Test suites whose SetUpTestSuite or TearDownTestSuite is said to have failed.
  [[nodiscard]] const std::set<std::string>& failed_fixtures() const { return failed_fixtures_; }
  // Why the set-up of a test suite, or else the global one, skipped. It may be "".
  [[nodiscard]] std::string reason_for_skip(const std::string& fixture) const;

 private:
  void read_line(std::string_view line);
  void read_line_of_case(std::string_view line);
  void read_late_failure(std::string_view line);
  void record(CaseResult result);
  [[nodiscard]] double seconds_in_case() const;

  std::string partial_line_;
  Stage stage_ = Stage::unknown;
  std::string current_;
  std::size_t cases_begun_ = 0;
  std::chrono::steady_clock::time_point began_;
  Excerpt output_;
  std::vector<CaseResult> ended_;
  std::unordered_map<std::string, std::size_t> places_;  // In ended_, by name.
  std::size_t kept_bytes_ = 0;
  std::set<std::string> failed_fixtures_;
  std::string last_said_;  // Outside any case, since the last marker.
  // Before each fixture's first case, and at "" before all.
  std::unordered_map<std::string, std::string> said_before_;
};

}  // namespace kpack
