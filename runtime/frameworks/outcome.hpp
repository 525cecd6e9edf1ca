#pragma once

#include <string>

namespace kpack {

enum class Outcome {
  passed,
  failed,
  crashed,      // Its process was killed, or exited in the middle of it.
  not_started,  // Its program could not be started.
  skipped,
  not_run,  // The run was stopped first.
};

constexpr bool is_failure(Outcome outcome) {
  return outcome == Outcome::failed || outcome == Outcome::crashed ||
         outcome == Outcome::not_started;
}

struct CaseResult {
  std::string name;  // "" stands for the program as a whole.
  Outcome outcome = Outcome::not_run;
  std::string message;
  std::string output;
  double seconds = 0;
};

}  // namespace kpack
