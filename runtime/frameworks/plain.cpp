// The adapter for a plain program or script, which is one test. The test is judged by its exit code
// and by any regular expressions that the build system gave for its output.
#include <algorithm>

#include "base/format.hpp"
#include "base/user_input.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_matched = std::size_t{256} * 1024 * 1024;

const std::string* first_match(const Strings& expressions, const std::string& output) {
  const auto matches = [&](const auto& each) { return matches_cmake_regex(each, output); };
  const auto found = std::ranges::find_if(expressions, matches);
  return found != expressions.end() ? &*found : nullptr;
}

// Applies the rules in the order that gives the same result as in the build tree: a skip first,
// then the expressions for a pass, then the expressions for a failure, and last the inversion.
std::pair<Outcome, std::string> judge(const Judging& rules, const Ending& ending,
                                      const std::string& output) {
  std::string reason = "the program " + ending.describe();
  if (const auto* expression = first_match(rules.skip_expressions, output)) {
    return {Outcome::skipped, sformat("its output matches \"{}\"", *expression)};
  }
  if (contains(rules.skip_codes, ending.number)) return {Outcome::skipped, reason};
  bool succeeded = ending.number == 0;
  if (!rules.pass_expressions.empty()) {
    succeeded = first_match(rules.pass_expressions, output) != nullptr;
    reason = sformat("its output {} \"{}\"", succeeded ? "matches" : "does not match",
                     join(rules.pass_expressions, "\" or \""));
  }
  if (const auto* expression = first_match(rules.fail_expressions, output)) {
    succeeded = false;
    reason = sformat("its output matches \"{}\", which is a sign of failure", *expression);
  }
  if (succeeded != rules.will_fail) return {Outcome::passed, ""};
  return {Outcome::failed, rules.will_fail ? reason + ", and it was meant to fail" : reason};
}

class PlainSession : public Session {
 public:
  PlainSession(const Request& request, const std::string& /*scratch*/, Command& command)
      : request_(request) {
    add_arguments(command, request.arguments);
    // ctest matches late output too, but a server that holds the output open does not fail a test.
    if (is_matched()) command.late_output = LateOutput::awaited_briefly;
  }

  void read(std::string_view output) override {
    if (is_matched() && whole_.size() <= longest_matched) whole_ += output;
  }

  void finish(ProcessReport& report) override {
    report.framework_end = Finished{.exit_code_explained = true};
    CaseResult& result = report.results.emplace_back(result_of_program(report));
    const Judging* rules = request_.judging;
    if (rules == nullptr || report.ending.kind != Ending::Kind::exited ||
        (!rules->exit_77_fails && !contains(rules->skip_codes, report.ending.number))) {
      return;
    }
    if (whole_.size() > longest_matched) {
      result.outcome = Outcome::failed;
      result.message = sformat("it printed more than {}, which is too much to match",
                               human_size(longest_matched));
    } else {
      std::tie(result.outcome, result.message) = judge(*rules, report.ending, output_as_in_place());
    }
    result.output = result.outcome == Outcome::passed ? "" : report.output;
  }

 private:
  [[nodiscard]] bool is_matched() const {
    const Judging* rules = request_.judging;
    return rules != nullptr &&
           !(rules->pass_expressions.empty() && rules->fail_expressions.empty() &&
             rules->skip_expressions.empty());
  }

  // Returns the output as the expressions would see it in the build tree: a NUL ends a line too,
  // every line ends in a bare newline, and paths are those of the build machine.
  std::string output_as_in_place() {
    std::ranges::replace(whole_, '\0', '\n');
    std::size_t kept = 0;
    for (std::size_t at = 0; at < whole_.size(); ++at) {
      if (whole_[at] != '\r' || whole_[at + 1] != '\n') whole_[kept++] = whole_[at];
    }
    whole_.resize(kept);
    if (!whole_.empty() && !whole_.ends_with('\n')) whole_ += '\n';
    return request_.paths_back != nullptr ? request_.paths_back->apply(whole_) : std::move(whole_);
  }

  const Request& request_;
  std::string whole_;
};

}  // namespace

const Framework& plain_framework() {
  static const Framework framework{
      .name = "plain", .title = "plain", .start = start_session<PlainSession>, .has_cases = false};
  return framework;
}

}  // namespace kpack
