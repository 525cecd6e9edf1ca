// All that a run has to say. Reporters consume these, and the runner prints nothing itself.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "frameworks/outcome.hpp"

namespace kpack {

// "suite::Case", or "suite" for the program as a whole.
std::string test_id(std::string_view suite, std::string_view name);

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;

  void add(Outcome outcome);
  // "12 passed, 1 failed, 3 skipped", and ", 2 not run" where there are any.
  [[nodiscard]] std::string describe() const;
};

// A case is selected, in a run that only lists.
struct CaseListed {
  std::string suite;
  std::string name;
};

// For progress only: it may be missing, or come twice.
struct CaseStarted {
  std::string suite;
  std::string name;
};

// Exactly one for each selected case.
struct CaseFinished {
  std::string suite;
  CaseResult result;
};

struct SuiteFinished {
  std::string suite;
  Tally tally;
  double seconds = 0;
};

struct RunFinished {
  Tally tally;
  int signal = 0;  // That which interrupted the run.

  [[nodiscard]] int exit_code() const;
};

using Event = std::variant<CaseListed, CaseStarted, CaseFinished, SuiteFinished, RunFinished>;
using EventSink = std::function<void(const Event&)>;

}  // namespace kpack
