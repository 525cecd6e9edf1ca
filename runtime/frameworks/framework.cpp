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

CaseResult result_of_program(const ProcessReport& findings) {
  const Ending& ending = findings.ending;
  if (ending.exited_with(0)) return {.outcome = Outcome::passed, .seconds = findings.seconds};
  CaseResult result{"", outcome_of_early_end(ending), "the program " + ending.describe(),
                    findings.output, findings.seconds};
  if (result.outcome == Outcome::exited) result.outcome = Outcome::failed;
  if (ending.exited_with(exit_code::test_skipped)) {
    result.outcome = Outcome::skipped;
    // By Automake's habit, a test that skips says why just before.
    const std::string reason = last_line_of(findings.output);
    if (!reason.empty()) result.message = reason;
  }
  return result;
}

const std::vector<const Framework*>& all_frameworks() {
  static const std::vector frameworks{&gtest_framework(),     &catch2_v3_framework(),
                                      &catch2_v2_framework(), &doctest_framework(),
                                      &pytest_framework(),    &plain_framework()};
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
