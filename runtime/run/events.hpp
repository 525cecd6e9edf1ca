// The events of a run. Reporters consume them, and the runner prints nothing itself.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

// "suite::Case", or "suite" for the program as a whole.
inline std::string test_id(std::string_view suite, std::string_view name) {
  return name.empty() ? std::string(suite) : sformat("{}::{}", suite, name);
}

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;
  std::size_t expected_failures = 0;  // These are among the skipped.

  void add(const CaseResult& result) {
    add(result.outcome);
    if (result.outcome == Outcome::skipped && result.is_expected_failure) ++expected_failures;
  }
  void add(Outcome outcome) {
    if (outcome == Outcome::passed) ++passed;
    if (outcome == Outcome::skipped) ++skipped;
    if (outcome == Outcome::not_run) ++not_run;
    if (is_failure(outcome)) ++failed;
  }
  [[nodiscard]] std::size_t total() const { return passed + failed + skipped + not_run; }
  // Whether any test ran and went as it should, without which a run is no success.
  [[nodiscard]] bool any_went_well() const { return passed + expected_failures > 0; }
  // "12 passed, 1 failed, 3 skipped", and ", 2 not run" where there are any.
  [[nodiscard]] std::string describe() const {
    const std::string text = sformat("{} passed, {} failed, {} skipped", passed, failed, skipped);
    return not_run == 0 ? text : sformat("{}, {} not run", text, not_run);
  }
};

// Where and when something ran. Processes and workers count from 1.
struct Origin {
  std::size_t process = 0;
  std::size_t worker = 0;
  double start = 0;                  // In seconds since the run began.
  std::vector<std::size_t> devices;  // Indexes of the devices that the process could use.
  // What the process, or any process that it started, did.
  bool opened_gpu = false;
  bool loaded_device_code = false;
};

struct Attempt {
  CaseResult result;
  Origin origin;
  // A case may run twice without a retry: see run/verdicts.hpp. Only one of the two attempts
  // counts.
  bool counts = true;
  std::size_t cases_before = 0;  // Cases that began earlier in the same process.
};

// A case is selected, in a run that only lists.
struct CaseListed {
  std::string id;
  std::string gtest_name;
};

// The tests that are running. This event comes about ten times a second.
struct Underway {
  struct Test {
    std::string id;
    double seconds = 0;
  };
  std::vector<Test> tests;
  std::size_t unsettled = 0;      // Cases that have ended in processes that are still running.
  bool is_terminal_lent = false;  // A test's debugger is using it, so progress must not be shown.
};

struct OutputCame {
  std::string_view suite;
  std::size_t process = 0;
  std::string_view bytes;
};

struct Warning {
  std::string text;
};

// Comes exactly once for each selected case, and at most once for a program as a whole.
struct CaseFinished {
  std::string suite;
  CaseResult result;
  std::vector<Attempt> attempts;
  bool flaky = false;     // The case passed, but only on a retry.
  std::size_t place = 0;  // The case's index within its suite.
  std::string copy;       // With --each-gpu, the label of its device.
  std::string own_id;     // See Case::id.
  std::string group;      // See Case::group.

  [[nodiscard]] std::string id() const {
    return own_id.empty() ? test_id(suite, result.name) : own_id;
  }
};

struct SuiteFinished {
  std::string suite;
  Tally tally;
  double seconds = 0;  // The sum over the suite's processes.
  bool whole = false;  // Every case of the suite was selected.
  std::string copy;
  bool never_opened_gpu = false;  // Set only if the suite should have: see GpuExpected.
};

// The files that the tests wrote, and that outlast the run.
struct KeptFiles {
  std::string folder;  // Empty if nothing was kept.
  std::size_t count = 0;
  std::uint64_t bytes = 0;
};

struct RunFinished {
  Tally tally;
  std::string stopped_by;  // "SIGTERM", "--maxfail"; or "" if it ran to its end.
  int signal = 0;
  bool others_have_tests = false;  // This is one of several shards of a non-empty selection.
  std::vector<std::size_t> shard_sizes;
  std::uint64_t listing = 0;  // See Selection::listing().
  double seconds = 0;
  KeptFiles kept;

  [[nodiscard]] int exit_code() const {
    if (signal != 0) return exit_code::signal_base + signal;
    if (tally.failed > 0 || tally.not_run > 0 || !stopped_by.empty()) return exit_code::failure;
    return tally.any_went_well() || others_have_tests ? exit_code::success : exit_code::nothing_ran;
  }
};

using Event = std::variant<CaseListed, Underway, OutputCame, Warning, Remark, CaseFinished,
                           SuiteFinished, RunFinished>;
using EventSink = std::function<void(Event)>;

}  // namespace kpack
