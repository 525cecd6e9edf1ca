// The adapter for a program that Meson or Automake judges by its exit code: 0 passes, 77 skips, and
// 99 is a hard error, which fails even a test that is expected to fail.
//
// Judging::options may have these words:
//   no-hard-errors  99 is an ordinary failure, as with Automake's DISABLE_HARD_ERRORS.
//   exit-code=N     N passes in place of 0, as with Meson's expected_exitcode.
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

constexpr int hard_error = 99;

int passing_code(const Judging& rules) {
  constexpr std::string_view prefix = "exit-code=";
  for (const std::string& option : rules.options) {
    if (option.starts_with(prefix))
      return static_cast<int>(whole_number(option.substr(prefix.size())).value_or(0));
  }
  return 0;
}

// Both build systems take death by a signal for an ordinary failure, which a test may expect.
CaseResult judge(const Judging& rules, const ProcessReport& report) {
  const Ending& ending = report.ending;
  CaseResult result = result_of_program(report);
  if (ending.kind != Ending::Kind::exited && ending.kind != Ending::Kind::signalled) return result;
  const auto ended = [&](Outcome outcome, std::string_view remark) {
    return CaseResult{"", outcome, sformat("the program {}{}", ending.describe(), remark),
                      report.output, report.seconds};
  };

  const int passing = passing_code(rules);
  if (ending.exited_with(passing)) {
    if (rules.will_fail) return ended(Outcome::failed, ", and it was meant to fail");
    return {.outcome = Outcome::passed, .seconds = report.seconds};
  }
  if (ending.exited_with(exit_code::test_skipped)) return result;
  if (ending.kind == Ending::Kind::exited && contains(rules.skip_codes, ending.number))
    return ended(Outcome::skipped, "");
  if (ending.exited_with(hard_error) && !contains(rules.options, "no-hard-errors"))
    return ended(Outcome::failed, ", which means a hard error");
  if (rules.will_fail) {
    result = ended(Outcome::skipped, ", and it was meant to fail");
    result.is_expected_failure = true;
  } else if (passing != 0 && ending.kind == Ending::Kind::exited) {
    result = ended(Outcome::failed, sformat(", and it was meant to exit with code {}", passing));
  }
  return result;
}

class GnuSession : public Session {
 public:
  GnuSession(const Request& request, const std::string& /*scratch*/, Command& command)
      : rules_(request.judging != nullptr ? *request.judging : Judging{}) {
    add_arguments(command, request.arguments);
  }

  void finish(ProcessReport& report) override {
    report.framework_end = Finished{.exit_code_explained = true};
    report.results.push_back(judge(rules_, report));
  }

 private:
  Judging rules_;
};

}  // namespace

const Framework& gnu_framework() {
  static const Framework framework{
      .name = "gnu", .title = "exit code", .start = start_session<GnuSession>, .has_cases = false};
  return framework;
}

}  // namespace kpack
