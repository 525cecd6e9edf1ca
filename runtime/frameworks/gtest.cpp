// GoogleTest. Verdicts come from its XML file alone, and the console only locates a crash.
#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/gtest_console.hpp"
#include "frameworks/gtest_report.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_argument = 100'000;  // Linux allows 128 KiB.
constexpr std::size_t longest_console_list = std::size_t{64} * 1024 * 1024;

// A filter has no way to quote its own syntax, which a registered name can hold. A wildcard may
// select more than was meant, and the scheduler ignores such results.
std::string filter_for(const Strings& cases) {
  std::string filter;
  for (const auto& name : cases) {
    if (!filter.empty()) filter += ':';
    for (const char c : name) filter += c == ':' || c == '-' || c == '\n' ? '?' : c;
  }
  return "--gtest_filter=" + filter;
}

class GtestSession : public Session {
 public:
  GtestSession(const Request& request, const std::string& scratch, Command& command)
      : listing_(request.action == Request::Action::list),
        stop_at_failure_(request.stop_at_failure),
        report_path_(scratch + ".xml"),
        flags_path_(scratch + ".flags") {
    Environment& environment = command.environment;
    filtered_ = environment.get("GTEST_FILTER") || environment.get("GTEST_TOTAL_SHARDS");
    command.arguments.push_back("--gtest_output=xml:" + report_path_);
    command.arguments.emplace_back(listing_ ? "--gtest_list_tests" : "--gtest_color=no");
    // As a variable, since a version before 1.11 would answer the flag by running nothing.
    if (stop_at_failure_) environment.set("GTEST_FAIL_FAST", "1");
    stop_at_failure_ = environment.get("GTEST_FAIL_FAST").value_or("0") != "0";
    if (request.cases) select(*request.cases, command);
  }

  void read(std::string_view output) override {
    output_.add(output);
    if (!listing_) {
      console_.read(output);
    } else if (console_list_.size() <= longest_console_list) {
      console_list_ += output;
    }
  }

  [[nodiscard]] std::string current_case() const override { return console_.current_case(); }

  void finish(Findings& findings) override {
    findings.output = output_.text();
    findings.filtered = filtered_;
    auto cases = is_file(report_path_) ? parse_gtest_report(read_file(report_path_)) : std::nullopt;
    remove_tree(report_path_);
    remove_tree(flags_path_);
    if (listing_) {
      finish_list(cases, findings);
    } else if (cases && !ended_in_a_case(findings)) {
      finish_run(*cases, findings);
    } else {
      finish_early(findings);
    }
  }

 private:
  void select(const Strings& cases, Command& command) const {
    // These cases came from a list, to which the caller's sharding has been applied already.
    command.environment.unset("GTEST_TOTAL_SHARDS");
    command.environment.unset("GTEST_SHARD_INDEX");
    std::string filter = filter_for(cases);
    if (filter.size() > longest_argument) {
      Fd::open(flags_path_, O_WRONLY | O_CREAT).write(filter);
      filter = "--gtest_flagfile=" + flags_path_;
    }
    command.arguments.push_back(std::move(filter));
  }

  // A report can then only be that of an earlier repetition, or of a forked child.
  [[nodiscard]] bool ended_in_a_case(const Findings& findings) const {
    return !console_.current_case().empty() && findings.ending.kind == Ending::Kind::signalled;
  }

  void finish_list(const std::optional<std::vector<GtestCase>>& cases, Findings& findings) const {
    if (cases) {
      for (const GtestCase& test : *cases) findings.listed.push_back(test.result.name);
      findings.complete = true;
    } else if (findings.ending.exited_with(0) && console_list_.size() <= longest_console_list) {
      findings.listed = parse_gtest_console_list(console_list_);
      findings.complete = true;
    }
  }

  void finish_early(Findings& findings) const {
    findings.running = console_.running();
    findings.ended_in_set_up = console_.stage() == GtestConsole::Stage::global_set_up;
    if (console_.stage() == GtestConsole::Stage::finished && findings.ending.exited_with(0)) {
      findings.complete = true;
      findings.results.push_back({.outcome = Outcome::failed,
                                  .message = "the program wrote no result file; its main() must "
                                             "pass its arguments to InitGoogleTest",
                                  .output = findings.output});
    }
  }

  void finish_run(std::vector<GtestCase>& cases, Findings& findings) const {
    findings.complete = true;
    std::set<std::string> unexplained = console_.failed_fixtures();
    std::optional<std::string> first_to_fail;
    bool case_failed = false;
    for (auto& [fixture, result] : cases) {
      if (result.outcome == Outcome::not_run) {
        const bool stopped =
            stop_at_failure_ && first_to_fail && (case_failed || *first_to_fail != fixture);
        if (!stopped) explain_unbegun(result, findings);
        if (is_failure(result.outcome)) unexplained.erase(fixture);
      } else if (result.name.empty()) {
        if (result.outcome != Outcome::failed) continue;
        result.output = findings.output;
        unexplained.erase(fixture);
      } else if (result.outcome == Outcome::failed) {
        result.output = console_.output_of(result.name);
        case_failed = true;
      }
      if (!first_to_fail && (is_failure(result.outcome) || unexplained.contains(fixture))) {
        first_to_fail = fixture;
      }
      findings.results.push_back(std::move(result));
    }
    for (const auto& fixture : unexplained) {
      findings.results.push_back(
          {.outcome = Outcome::failed,
           .message = sformat("SetUpTestSuite or TearDownTestSuite of {} failed", fixture),
           .output = findings.output});
    }
  }

  // Set-up kept the case from beginning, by a skip or by a failure.
  static void explain_unbegun(CaseResult& result, const Findings& findings) {
    if (findings.ending.exited_with(0)) {
      result.outcome = Outcome::skipped;
      result.message = "skipped by the set-up of its test suite or its global environment";
      return;
    }
    result.outcome = Outcome::failed;
    result.message =
        "it never began: the set-up of its test suite or its global environment failed";
    if (findings.results.empty() || findings.results.back().message != result.message) {
      result.output = findings.output;  // Once is enough.
    }
  }

  bool listing_;
  bool stop_at_failure_;
  bool filtered_ = false;
  std::string report_path_;
  std::string flags_path_;
  Excerpt output_;
  GtestConsole console_;
  std::string console_list_;
};

std::unique_ptr<Session> start(const Request& request, const std::string& scratch,
                               Command& command) {
  return std::make_unique<GtestSession>(request, scratch, command);
}

}  // namespace

const Framework& gtest_framework() {
  static const Framework framework{
      "gtest",
      "GoogleTest",
      {
          "tests written using Google Test",                // Its help, if it is linked in.
          "_ZN7testing8internal23MakeAndRegisterTestInfo",  // TEST(), if it is a shared library.
          "_ZN7testing8UnitTest3RunEv",                     // RUN_ALL_TESTS(), likewise.
      },
      true,
      start};
  return framework;
}

}  // namespace kpack
