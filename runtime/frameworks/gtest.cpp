// GoogleTest. Verdicts come from its XML file, and the console serves to locate a crash.
#include <algorithm>
#include <iterator>

#include "base/files.hpp"

#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/gtest_console.hpp"
#include "frameworks/gtest_report.hpp"
#include "frameworks/gtest_verdicts.hpp"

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
        flags_path_(scratch + ".flags"),
        running_path_(scratch + ".running") {
    Environment& environment = command.environment;
    filtered_ = environment.get("GTEST_FILTER") || environment.get("GTEST_TOTAL_SHARDS");
    command.arguments.push_back("--gtest_output=xml:" + report_path_);
    command.arguments.emplace_back(listing_ ? "--gtest_list_tests" : "--gtest_color=no");
    environment.unset("GTEST_BRIEF");  // It would silence the markers.
    // GoogleTest keeps this file for as long as it is running tests.
    environment.set("TEST_PREMATURE_EXIT_FILE", running_path_);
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
    // A report that is there all the same is that of an earlier round, or of a forked child.
    const bool cut_short =
        is_file(running_path_) ||
        (!console_.current_case().empty() && findings.ending.kind == Ending::Kind::signalled);
    for (const auto* path : {&report_path_, &flags_path_, &running_path_}) remove_tree(*path);

    if (listing_) return finish_list(cases, findings);
    findings.complete = !cut_short && (cases || console_.stage() == GtestConsole::Stage::finished);
    if (!findings.complete) return finish_early(cut_short, findings);
    // A main() may keep its arguments from GoogleTest, or turn the report off. GoogleTest has then
    // still run to its end, and its exit code and its summary vouch for the markers.
    findings.results =
        cases ? gtest_verdicts(std::move(*cases), console_, stop_at_failure_, findings.output)
              : console_.ended();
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

  void finish_list(const std::optional<std::vector<GtestCase>>& cases, Findings& findings) const {
    if (cases) {
      for (const GtestCase& test : *cases) findings.listed.push_back(test.result.name);
      findings.complete = true;
    } else if (contains(console_list_, "[==========] ")) {
      findings.advice =
          ", and ran them instead; its main() must pass its arguments to InitGoogleTest";
    } else if (findings.ending.exited_with(0) && console_list_.size() <= longest_console_list) {
      findings.listed = parse_gtest_console_list(console_list_);
      findings.complete = true;
    }
  }

  void finish_early(bool had_begun, Findings& findings) const {
    using Stage = GtestConsole::Stage;
    findings.running = console_.running();
    std::copy_if(console_.ended().begin(), console_.ended().end(),
                 std::back_inserter(findings.results),
                 [](const CaseResult& result) { return is_failure(result.outcome); });
    const Stage stage = console_.stage();
    if (stage == Stage::global_set_up || (stage == Stage::unknown && !had_begun)) {
      findings.place = Findings::Place::set_up;
    } else if (stage == Stage::global_tear_down) {
      findings.place = Findings::Place::tear_down;
    }
  }

  bool listing_;
  bool stop_at_failure_;
  bool filtered_ = false;
  std::string report_path_;
  std::string flags_path_;
  std::string running_path_;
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
