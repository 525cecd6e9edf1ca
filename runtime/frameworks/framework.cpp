#include "frameworks/framework.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "frameworks/excerpt.hpp"

namespace kpack {

Outcome outcome_of_early_end(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::exited:
      return Outcome::exited;
    case Ending::Kind::signalled:
      return Outcome::crashed;
    case Ending::Kind::not_started:
      return Outcome::not_started;
    case Ending::Kind::timed_out:
      return Outcome::timed_out;
    case Ending::Kind::stopped:
      break;
  }
  return Outcome::not_run;
}

CaseResult result_of_program(const ProcessReport& report) {
  const Ending& ending = report.ending;
  if (ending.exited_with(0)) return {.outcome = Outcome::passed, .seconds = report.seconds};
  CaseResult result{"", outcome_of_early_end(ending), "the program " + ending.describe(),
                    report.output, report.seconds};
  if (result.outcome == Outcome::exited) result.outcome = Outcome::failed;
  if (ending.exited_with(exit_code::test_skipped)) {
    result.outcome = Outcome::skipped;
    // By Automake's convention, a test prints why it skips just before it exits.
    const std::string reason = last_line_of(report.output);
    if (!reason.empty()) result.message = reason;
  }
  return result;
}

#define KPACK_LIST_FRAMEWORK(function) &function(),

const std::vector<const Framework*>& all_frameworks() {
  static const std::vector frameworks{KPACK_FRAMEWORKS(KPACK_LIST_FRAMEWORK)};
  return frameworks;
}

const Framework& framework_named(std::string_view name) {
  for (const Framework* framework : all_frameworks()) {
    if (framework->name == name) return *framework;
  }
  throw Error(sformat("the bundle has a suite of the unknown framework {}", name),
              "use the kpack that made it");
}

}  // namespace kpack
