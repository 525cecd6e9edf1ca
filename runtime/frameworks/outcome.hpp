#pragma once

#include <array>
#include <string>
#include <string_view>

namespace kpack {

enum class Outcome {
  passed,
  skipped,
  not_run,  // The run was stopped first.
  failed,   // This and all later outcomes count as failures.
  crashed,  // Its process was killed by a signal.
  exited,   // Its process exited, with any code, before it had a verdict.
  timed_out,
  not_started,  // Its program could not be started.
};

constexpr bool is_failure(Outcome outcome) {
  return outcome >= Outcome::failed;
}

// The outcome's name in every report.
constexpr std::string_view to_string(Outcome outcome) {
  constexpr std::array<std::string_view, 8> names{"passed",  "skipped", "not_run",   "failed",
                                                  "crashed", "exited",  "timed_out", "not_started"};
  return names.at(static_cast<std::size_t>(outcome));
}

struct CaseResult {
  std::string name;  // "" stands for the program as a whole.
  Outcome outcome = Outcome::not_run;
  std::string message;
  std::string output;
  double seconds = 0;
  bool began = true;  // False for a disabled case, or a case that takes a set-up's outcome.
  // Earlier cases may have caused this failure, so a pass on a retry would mislead.
  bool is_final = false;
};

}  // namespace kpack
