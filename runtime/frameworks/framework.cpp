#include "frameworks/framework.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "frameworks/process_output.hpp"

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

// Every framework, by the function that its adapter defines, in the order in which the packer looks
// for their marks. To add a framework, write its adapter and add a line here.
// clang-format off
#define KPACK_FRAMEWORKS(EACH) \
  EACH(gtest_framework)        \
  EACH(catch2_v3_framework)    \
  EACH(catch2_v2_framework)    \
  EACH(doctest_framework)      \
  EACH(boost_test_framework)   \
  EACH(google_benchmark_framework) \
  EACH(nvbench_framework)      \
  EACH(whole_google_benchmark_framework) \
  EACH(pytest_framework)       \
  EACH(gnu_framework)          \
  EACH(tap_framework)          \
  EACH(plain_framework)
// clang-format on

#define KPACK_DECLARE_FRAMEWORK(function) const Framework& function();
KPACK_FRAMEWORKS(KPACK_DECLARE_FRAMEWORK)  // NOLINT(readability-redundant-declaration)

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

Diagnostic flag_clash(const std::string& flag) {
  return {
      sformat("{} is a flag of this bundle, and also of the tests or of a plugin", flag),
      sformat("for the tests, put it after --; for the bundle, write --kpack{}", flag.substr(1))};
}

}  // namespace kpack
