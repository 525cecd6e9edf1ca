// Reads the events that GoogleTest streams while it runs: see base/event_stream.hpp.
//
// The events tell which case is running, and which cases have passed. Unlike the console's markers,
// they go on if the program replaces its listener or a case redirects its output, and no output can
// forge them. They do not tell a failure from a skip.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/framework.hpp"
#include "frameworks/gtest_output.hpp"

namespace kpack {

class GtestEvents {
 public:
  void read(std::string_view bytes);

  // Whether the run has begun, and its events name the cases in full.
  [[nodiscard]] bool is_usable() const { return has_begun_ && !lacks_fixtures_; }
  [[nodiscard]] bool has_finished() const { return has_finished_; }
  // Whether GoogleTest has said that a whole round failed.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] const std::string& current_case() const { return current_.name; }
  [[nodiscard]] std::size_t cases_begun() const { return cases_begun_; }
  // How many cases are known to have failed.
  [[nodiscard]] std::size_t failures() const { return failures_; }

  // The results of the cases that have ended, and a nameless result for any failure outside them.
  // `console` tells failures from skips, where it can.
  [[nodiscard]] std::vector<CaseResult> results(const GtestConsole& console) const;
  // Where a run that has not finished stands. `output` is all that the process printed.
  [[nodiscard]] FrameworkEnd end(const GtestConsole& console, const std::string& output) const;

 private:
  // Most cases pass, and need no CaseResult unless the run ends early.
  struct Ended {
    std::size_t name;  // A number in names_.
    double seconds;
    bool has_passed;  // If not, the result is the next in unpassed_.
  };

  void read_line(std::string_view line);
  void end_case(std::string_view line);
  void read_assertion(std::string_view line);

  std::string partial_line_;
  std::string fixture_;  // The current test suite and a dot, or "".
  CaseResult current_;   // Its outcome is `failed` once a message shows that, and else `not_run`.
  std::chrono::steady_clock::time_point began_;
  std::vector<Ended> ended_;
  NameIndex names_;
  std::vector<CaseResult> unpassed_;
  std::size_t cases_begun_ = 0;
  std::size_t failures_ = 0;
  std::string failed_fixture_;  // The last test suite whose set-up or tear-down failed.
  Excerpt outside_failures_;
  std::size_t kept_bytes_ = 0;
  bool has_begun_ = false;
  bool has_finished_ = false;
  bool has_failed_ = false;
  bool lacks_fixtures_ = false;
};

}  // namespace kpack
