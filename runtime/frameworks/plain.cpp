// A plain program or script is one test, judged by its exit code.
#include "base/exit_codes.hpp"
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

Outcome outcome_of(const Ending& ending) {
  if (ending.kind == Ending::Kind::not_started) return Outcome::not_started;
  if (ending.kind == Ending::Kind::signalled) return Outcome::crashed;
  if (ending.number == exit_code::test_skipped) return Outcome::skipped;
  return ending.number == 0 ? Outcome::passed : Outcome::failed;
}

class PlainSession : public Session {
 public:
  void read(std::string_view output) override { output_.add(output); }
  [[nodiscard]] std::string current_case() const override { return {}; }

  void finish(Findings& findings) override {
    findings.complete = true;
    findings.output = output_.text();
    CaseResult result{.outcome = outcome_of(findings.ending), .seconds = findings.seconds};
    if (result.outcome != Outcome::passed) {
      result.message = "the program " + findings.ending.describe();
      result.output = findings.output;
    }
    // By Automake's habit, a test that skips says why just before.
    const std::string reason = last_line_of(findings.output);
    if (result.outcome == Outcome::skipped && !reason.empty()) result.message = reason;
    findings.results.push_back(std::move(result));
  }

 private:
  Excerpt output_;
};

std::unique_ptr<Session> start(const Request& /*request*/, const std::string& /*scratch*/,
                               Command& /*command*/) {
  return std::make_unique<PlainSession>();
}

}  // namespace

const Framework& plain_framework() {
  static const Framework framework{"plain", "plain", {}, false, start};
  return framework;
}

}  // namespace kpack
