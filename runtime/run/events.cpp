#include "run/events.hpp"

#include "base/exit_codes.hpp"
#include "base/format.hpp"

namespace kpack {

std::string test_id(std::string_view suite, std::string_view name) {
  return name.empty() ? std::string(suite) : sformat("{}::{}", suite, name);
}

void Tally::add(Outcome outcome) {
  ++(outcome == Outcome::passed    ? passed
     : outcome == Outcome::skipped ? skipped
     : outcome == Outcome::not_run ? not_run
                                   : failed);
}

std::string Tally::describe() const {
  const std::string text = sformat("{} passed, {} failed, {} skipped", passed, failed, skipped);
  return not_run == 0 ? text : sformat("{}, {} not run", text, not_run);
}

int RunFinished::exit_code() const {
  if (signal != 0) return exit_code::signal_base + signal;
  if (tally.failed > 0 || tally.not_run > 0 || !stopped_by.empty()) return exit_code::failure;
  return tally.passed > 0 || others_have_tests ? exit_code::success : exit_code::nothing_ran;
}

}  // namespace kpack
