// The adapter for GoogleTest. Verdicts come from its XML file, and its console locates a crash.
#include <algorithm>
#include <unordered_set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/gtest_output.hpp"

namespace kpack {
namespace {

// Copying a longer filter for each case would cost more than starting another process.
constexpr std::size_t longest_filter = 500'000;
constexpr std::string_view help_mark = "tests written using Google Test";

// A filter cannot quote its own syntax, which a registered name may contain, so `?` stands in for
// such a character. A wildcard may select other cases too. Their results are ignored.
std::string filter_argument(const CaseFilter& cases) {
  std::string filter = "--gtest_filter=";
  const auto add = [&](const std::string& text, const std::string& end) {
    for (const char c : text) filter += c == ':' || c == '-' || c == '\n' ? '?' : c;
    filter += end;
  };
  for (const Prefix& prefix : cases.prefixes) add(prefix.text, prefix.rest + ":");
  for (const Case* test : cases.cases) add(test->name, ":");
  filter.pop_back();
  return filter;
}

class GtestSession : public Session {
 public:
  GtestSession(const Request& request, const std::string& scratch, Command& command)
      : request_(request),
        filtered_(command.environment.get("GTEST_FILTER")),
        report_path_(scratch + ".xml"),
        flags_path_(scratch + ".flags"),
        running_path_(scratch + ".running") {
    Strings& arguments = command.arguments;
    arguments.insert(arguments.end(), request.arguments.begin(), request.arguments.end());
    arguments.push_back("--gtest_output=xml:" + report_path_);
    arguments.emplace_back(request_.lists() ? "--gtest_list_tests" : "--gtest_color=no");
    if (request.stop_at_failure) arguments.emplace_back("--gtest_fail_fast");
    if (request.run_disabled) arguments.emplace_back("--gtest_also_run_disabled_tests");
    const std::string seed = sformat("--gtest_random_seed={}", request.shuffle_seed);
    if (request.shuffle_seed != 0) add_arguments(command, {"--gtest_shuffle", seed});
    if (!request.cases.empty()) select(command);
    command.environment.unset("GTEST_BRIEF");  // That would silence the console's markers.
    // GoogleTest keeps this file for as long as it is running tests.
    command.environment.set("TEST_PREMATURE_EXIT_FILE", running_path_);
  }

  void read(std::string_view output) override {
    if (!request_.lists()) {
      console_.read(output);
    } else if (console_list_.size() <= longest_console_list) {
      console_list_ += output;
    }
  }

  [[nodiscard]] Position position() const override {
    return {console_.cases_begun(), console_.current_case()};
  }

  void finish(ProcessReport& report) override {
    report.list_was_filtered = filtered_;
    report.filter_had_prefixes = !filter_.prefixes.empty();
    if (filter_.leaves_cases_out) report.early_stop = EarlyStop::between_cases;
    auto cases = is_file(report_path_) ? parse_gtest_report(read_file(report_path_)) : std::nullopt;
    // If the run was cut short, any report is from an earlier round or from a forked child.
    const bool cut_short = is_file(running_path_) || (!console_.current_case().empty() &&
                                                      report.ending.kind != Ending::Kind::exited);
    for (const auto* path : {&report_path_, &flags_path_, &running_path_}) remove_tree(*path);

    if (request_.lists()) return finish_list(cases, report);
    if (!cut_short && (cases || console_.stage() == GtestConsole::Stage::finished)) {
      finish_run(std::move(cases), report);
    } else if (request_.stop_at_failure && console_.cases_begun() == 0 && !cut_short &&
               contains(report.output, help_mark)) {
      // Before 1.11, GoogleTest answers --gtest_fail_fast with its help.
      report.framework_end = Finished{};
      report.early_stop = EarlyStop::between_cases;
    } else {
      finish_early(cut_short, report);
    }
  }

 private:
  void select(Command& command) const {
    command.environment.unset("GTEST_FILTER");  // The variable was applied when listing.
    std::string filter = filter_argument(filter_);
    if (filter.size() > longest_argument) {
      Fd::open(flags_path_, O_WRONLY | O_CREAT).write(filter);
      filter = "--gtest_flagfile=" + flags_path_;
    }
    command.arguments.push_back(std::move(filter));
  }

  // Cases that share a name can only be selected together, and so count as one.
  [[nodiscard]] std::vector<Case> cases_named(const Strings& names) const {
    std::vector<Case> cases;
    cases.reserve(names.size());
    std::unordered_set<std::string_view> seen;
    for (const auto& name : names) {
      const bool disabled = name.starts_with("DISABLED_") || contains(name, ".DISABLED_") ||
                            contains(name, "/DISABLED_");
      if (seen.insert(name).second) cases.push_back({name, {}, disabled && !request_.run_disabled});
    }
    return cases;
  }

  void finish_list(const std::optional<std::vector<GtestCase>>& cases,
                   ProcessReport& report) const {
    if (cases) {
      Strings names;
      for (const GtestCase& test : *cases) names.push_back(test.result.name);
      report.listed = cases_named(names);
    } else if (contains(console_list_, "[==========] ")) {
      report.framework_end = EndedElsewhere{
          ", and ran them instead; its main() must pass its arguments to InitGoogleTest"};
    } else if (contains(console_list_, help_mark)) {
      report.framework_end =
          EndedElsewhere{", and gave its help instead; check the arguments after --"};
    } else if (report.ending.exited_with(0) && console_list_.size() <= longest_console_list) {
      report.listed = cases_named(parse_gtest_console_list(console_list_));
    }
    if (report.listed) report.framework_end = Finished{};
  }

  // A main() may keep its arguments from GoogleTest, or turn the report off. GoogleTest has then
  // still run to its end, and its exit code and its summary vouch for the markers.
  void finish_run(std::optional<std::vector<GtestCase>> cases, ProcessReport& report) const {
    report.framework_end = Finished{};
    report.results =
        cases ? gtest_verdicts(std::move(*cases), console_, report.output) : console_.ended();
    Strings names;
    for (const CaseResult& result : report.results) {
      if (result.outcome == Outcome::not_run) report.early_stop = EarlyStop::between_cases;
      if (request_.cases.empty() && !result.name.empty()) names.push_back(result.name);
    }
    report.listed = cases_named(names);
    // Sort a shuffled run into the order in which its cases ran, since the first failure may have
    // caused the later ones.
    const auto place_of = [&](const CaseResult& result) {
      const CaseResult* seen = console_.result_of(result.name);
      return seen != nullptr ? seen - console_.ended().data() : std::ssize(console_.ended());
    };
    if (request_.shuffle_seed != 0) std::ranges::stable_sort(report.results, {}, place_of);
  }

  void finish_early(bool had_begun, ProcessReport& report) const {
    using Stage = GtestConsole::Stage;
    report.results = console_.ended();
    report.evidence = Evidence::console_only;
    const Stage stage = console_.stage();
    if (auto running = console_.running()) {
      report.framework_end = EndedInCase{std::move(*running)};
    } else if (stage == Stage::global_set_up || (stage == Stage::unknown && !had_begun)) {
      report.framework_end = EndedInSetUp{};
    } else if (stage == Stage::global_tear_down) {
      report.framework_end = EndedInTearDown{};
    }
  }

  const Request& request_;
  CaseFilter filter_ = plan_filter(request_, {longest_filter, true});
  bool filtered_;
  std::string report_path_;
  std::string flags_path_;
  std::string running_path_;
  GtestConsole console_;
  std::string console_list_;
};

}  // namespace

const Framework& gtest_framework() {
  static const Marks marks{
      help_mark,                                        // In a static GoogleTest.
      "_ZN7testing8internal23MakeAndRegisterTestInfo",  // TEST(), with a shared GoogleTest.
      "_ZN7testing8UnitTest3RunEv",                     // RUN_ALL_TESTS(), likewise.
  };
  static const Framework framework{"gtest", "GoogleTest", start_session<GtestSession>, marks};
  return framework;
}

}  // namespace kpack
