// Reads what GoogleTest writes: its console while it runs, and its XML report as it exits.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "frameworks/name_index.hpp"
#include "frameworks/outcome.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {

// Follows markers such as "[ RUN      ]" on GoogleTest's console, to tell which case printed what
// and where a crash happened. A test can forge or silence the markers, so they never make a run
// green.
class GtestConsole {
 public:
  enum class Stage { unknown, global_set_up, cases, global_tear_down, finished };

  void read(std::string_view output);
  // Replaces what the markers say of a pass or a failure by `known`, from a better source.
  void correct(const std::vector<CaseResult>& known);

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::string& current_case() const { return current_; }
  [[nodiscard]] std::size_t cases_begun() const { return cases_begun_; }
  [[nodiscard]] std::size_t failures() const { return failures_; }
  // The case that began and has not ended.
  [[nodiscard]] std::optional<CaseResult> running() const;
  // The cases that ended, according to the markers. Only cases that did not pass have output.
  [[nodiscard]] const std::vector<CaseResult>& ended() const { return ended_; }
  // The element of ended() with that name, or null.
  [[nodiscard]] const CaseResult* result_of(const std::string& name) const;
  // Test suites whose SetUpTestSuite or TearDownTestSuite is said to have failed.
  [[nodiscard]] const std::set<std::string>& failed_fixtures() const { return failed_fixtures_; }
  // Why the set-up of `fixture`, or else the global set-up, skipped. Returns "" if that is unknown.
  [[nodiscard]] std::string reason_for_skip(const std::string& fixture) const;

 private:
  void read_line(std::string_view line);
  void read_line_of_case(std::string_view line);
  void read_late_failure(std::string_view line);
  void record(CaseResult result);

  std::string partial_line_;
  Stage stage_ = Stage::unknown;
  std::string current_;
  std::size_t cases_begun_ = 0;
  std::size_t failures_ = 0;
  std::chrono::steady_clock::time_point began_;
  Excerpt output_;
  std::vector<CaseResult> ended_;
  NameIndex places_;  // Each name's index in ended_.
  std::size_t kept_bytes_ = 0;
  std::set<std::string> failed_fixtures_;
  std::string last_said_;  // The last line printed outside any case, since the last marker.
  // The last line before each fixture's first case. The key "" is for the global set-up.
  std::unordered_map<std::string, std::string> said_before_;
};

struct GtestCase {
  std::string fixture;  // What GoogleTest calls the test suite.
  // The name is "" for a failure outside any case. The outcome is not_run for a case that was
  // selected but never began, which GoogleTest calls skipped or even completed.
  CaseResult result;
};

// Adds `result` to `results`, or replaces a better result of the same name. `places` has the index
// of each name.
void keep_worst(CaseResult&& result, NameIndex& places, std::vector<CaseResult>& results);

// Returns nothing unless `xml` is a whole report. A list has the same form, without outcomes.
std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml);

// Returns how many cases the program of the list `xml` has, including those that its filter hides.
std::size_t count_in_gtest_list(std::string_view xml);

// Before 1.8.1, GoogleTest lists only on its console.
Strings parse_gtest_console_list(std::string_view text);

// Returns the results of a finished run, from the `cases` of its report and from its console.
//
// A case never begins if a set-up failed, if a set-up skipped, or if --gtest_fail_fast stopped the
// run. The report shows all three alike. A failed set-up may have a nameless entry in the report.
// Otherwise only the console shows the failure, or the reason for a skip. If a failure may have
// come first, the case is returned as not run, and the next process decides it.
//
// Cases that share a name get one result, the worst.
std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       const std::string& output);

}  // namespace kpack
