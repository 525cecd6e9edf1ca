// The adapter for GoogleTest. Verdicts come from its XML file. GoogleTest writes that file only as
// it finishes, so after an early end they come from its events, or failing that from its console.
#include <algorithm>

#include "base/event_stream.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "frameworks/filter.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/gtest_events.hpp"
#include "frameworks/gtest_output.hpp"

namespace kpack {
namespace {

// Copying a longer filter for each case would cost more than starting another process.
constexpr std::size_t longest_filter = 500'000;
constexpr std::string_view help_mark = "tests written using Google Test";
constexpr std::string_view no_connection_mark = "can be called only when there is a connection";

// A filter cannot quote its own syntax, which a registered name may contain, so `?` stands in for
// such a character.
std::string pattern_for(const std::string& name) {
  std::string pattern = name;
  for (char& c : pattern) c = c == ':' || c == '-' || c == '*' || c == '\n' ? '?' : c;
  return pattern;
}

constexpr FilterLimits limits{longest_filter, FilterSyntax::globs, pattern_for};

std::string filter_argument(const CaseFilter& cases) {
  const Strings wanted = wanted_globs(cases, limits);
  const Strings unwanted = unwanted_globs(cases, limits);
  return sformat("--gtest_filter={}{}{}", join(wanted, ":"), unwanted.empty() ? "" : "-",
                 join(unwanted, ":"));
}

Strings select_case(const Case& test) {
  return {filter_argument({.cases = {&test}}), "--gtest_also_run_disabled_tests"};
}

// Whether the events are free for the runner, and will find the redirector. These wrappers start
// the program on another machine, or without the redirector.
bool can_stream(const Command& command) {
  const auto stands_in_the_way = [](const std::string& word) {
    return contains(word, "gtest_stream_result_to") ||
           matches_any({"mpirun*", "mpiexec*", "srun", "jsrun", "aprun", "ssh", "valgrind*"},
                       name_of(word));
  };
  return !command.environment.find(event_stream_variable) &&
         std::ranges::none_of(command.arguments, stands_in_the_way);
}

// Without the XML report, the cases that --gtest_fail_fast cut off seem to have been skipped.
void drop_cases_after_the_stop(ProcessReport& report) {
  const auto failure = std::ranges::find_if(report.results, is_failure, &CaseResult::outcome);
  if (failure == report.results.end()) return;
  const auto is_cut_off = [](const CaseResult& result) {
    return !is_failure(result.outcome) && result.outcome != Outcome::passed;
  };
  report.results.erase(std::remove_if(failure, report.results.end(), is_cut_off),
                       report.results.end());
  report.left_cases_out = true;
}

class GtestSession : public Session {
 public:
  GtestSession(const Request& request, const std::string& scratch, Command& command)
      : request_(request),
        filtered_(command.environment.get("GTEST_FILTER")),
        streams_(request.wants_live_report && request.has_redirector && can_stream(command)),
        report_path_(scratch + ".xml"),
        flags_path_(scratch + ".flags"),
        running_path_(scratch + ".running"),
        events_file_(scratch + ".events") {
    Strings& arguments = command.arguments;
    arguments.insert(arguments.end(), request.arguments.begin(), request.arguments.end());
    arguments.push_back("--gtest_output=xml:" + report_path_);
    arguments.emplace_back(request_.lists() ? "--gtest_list_tests" : "--gtest_color=no");
    if (request.stop_at_failure) arguments.emplace_back("--gtest_fail_fast");
    if (request.run_disabled) arguments.emplace_back("--gtest_also_run_disabled_tests");
    const std::string seed = sformat("--gtest_random_seed={}", request.shuffle_seed);
    if (request.shuffle_seed != 0) add_arguments(command, {"--gtest_shuffle", seed});
    if (!filter_.empty()) select(command);
    command.environment.unset("GTEST_BRIEF");  // That would silence the console's markers.
    // GoogleTest keeps this file for as long as it is running tests.
    command.environment.set("TEST_PREMATURE_EXIT_FILE", running_path_);
    if (!streams_) return;
    // Variables also reach a main() that keeps its arguments from GoogleTest. Such a program must
    // not run its cases when it is asked for a list.
    if (request.lists()) command.environment.set("GTEST_REPEAT", "0");
    command.environment.set(event_stream_variable,
                            sformat("{}:{}", event_stream_host, events_file_.path()));
    command.environment.set(event_stream_partner, "1");
  }

  void read(std::string_view output) override {
    if (!request_.lists()) {
      console_.read(output);
    } else if (console_list_.size() <= longest_console_list) {
      console_list_ += output;
    }
  }

  std::string poll_files() override {
    events_file_.read([this](std::string_view bytes) { events_.read(bytes); });
    return {};
  }

  [[nodiscard]] Position position() const override {
    if (events_.is_usable())
      return {events_.cases_begun(), events_.current_case(), events_.failures()};
    return {console_.cases_begun(), console_.current_case(), console_.failures()};
  }

  void finish(ProcessReport& report) override {
    report.list_was_filtered = filtered_;
    report.filter_had_patterns = !filter_.patterns.empty();
    report.left_cases_out = filter_.leaves_cases_out;
    std::string xml = is_file(report_path_) ? read_file(report_path_) : "";
    const std::size_t registered = request_.lists() ? count_in_gtest_list(xml) : 0;
    auto cases = parse_gtest_report(std::move(xml));
    // Before 1.8.1 a list has no XML, and so cannot show whether main() has a filter.
    report.has_unlisted_cases = cases ? registered > cases->size() : request_.lists();
    const bool cut_short = was_cut_short(report.ending);
    for (const auto& path : {report_path_, flags_path_, running_path_, events_file_.path()})
      remove_tree(path);

    const bool has_report = cases && !cut_short;
    const bool has_ended = events_.is_usable() || console_.stage() == GtestConsole::Stage::finished;
    if (events_.is_usable() && has_report && needs_console(*cases))
      console_.correct(events_.results(console_));
    if (rejected_the_events(report)) {
      report.unsupported = Unsupported::live_report;
    } else if (request_.lists()) {
      finish_list(cases, report);
    } else if (!cut_short && (cases || has_ended)) {
      finish_run(std::move(cases), report);
    } else if (request_.stop_at_failure && console_.cases_begun() == 0 && !cut_short &&
               contains(report.output, help_mark)) {
      report.unsupported = Unsupported::stop_at_failure;  // Before 1.11, the answer is the help.
    } else if (events_.is_usable()) {
      report.results = events_.results(console_);
      report.framework_end = events_.end(console_, report.output);
    } else {
      finish_by_console(cut_short, report);
    }
    if (request_.stop_at_failure && !has_report) drop_cases_after_the_stop(report);
  }

 private:
  // If the run was cut short, any report is from an earlier round or from a forked child.
  [[nodiscard]] bool was_cut_short(const Ending& ending) const {
    if (events_.is_usable()) return !events_.has_finished();
    return is_file(running_path_) ||
           (!console_.current_case().empty() && ending.kind != Ending::Kind::exited);
  }

  // Whether the console may add to the `cases` of a report. It tells only of failures, of cases
  // that did not begin, and of the order of a shuffled run.
  [[nodiscard]] bool needs_console(const std::vector<GtestCase>& cases) const {
    const auto is_in_question = [](const GtestCase& test) {
      return test.result.outcome != Outcome::passed && test.result.outcome != Outcome::skipped;
    };
    return request_.shuffle_seed != 0 || events_.failures() > 0 || console_.failures() > 0 ||
           std::ranges::any_of(cases, is_in_question);
  }

  // GoogleTest closes the stream as RUN_ALL_TESTS ends, and aborts if it has another event to send,
  // as in a program that calls RUN_ALL_TESTS twice. It also aborts without the redirector. A
  // failure must not be forgotten, though.
  [[nodiscard]] bool rejected_the_events(const ProcessReport& report) const {
    return streams_ && !report.ending.exited_with(0) &&
           contains(report.output, no_connection_mark) && !events_.has_failed();
  }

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
  [[nodiscard]] std::vector<Case> cases_named(const std::vector<std::string_view>& names) const {
    std::vector<Case> cases;
    cases.reserve(names.size());
    NameIndex seen(names.size());
    for (const std::string_view name : names) {
      const bool disabled = name.starts_with("DISABLED_") || contains(name, ".DISABLED_") ||
                            contains(name, "/DISABLED_");
      if (!seen.add(name).second) continue;
      cases.emplace_back().name = name;
      cases.back().disabled = disabled && !request_.run_disabled;
    }
    return cases;
  }

  // `listed` has the first of `cases` with each name, in the same order.
  static void add_places(const std::vector<GtestCase>& cases, std::vector<Case>& listed) {
    auto next = listed.begin();
    for (const auto& [fixture, result] : cases) {
      if (next == listed.end() || next->name != result.name) continue;
      next->file = result.details.file;
      next++->line = result.details.line;
    }
  }

  void finish_list(const std::optional<std::vector<GtestCase>>& cases,
                   ProcessReport& report) const {
    if (cases) {
      std::vector<std::string_view> names;
      names.reserve(cases->size());
      for (const GtestCase& test : *cases) names.emplace_back(test.result.name);
      report.listed = cases_named(names);
      add_places(*cases, *report.listed);
    } else if (events_.is_usable() || contains(console_list_, "[==========] ")) {
      report.framework_end = EndedElsewhere{
          ", and began to run them instead; its main() must pass its arguments to InitGoogleTest"};
    } else if (contains(console_list_, help_mark)) {
      report.framework_end =
          EndedElsewhere{", and gave its help instead; check the arguments after --"};
    } else if (report.ending.exited_with(0) && console_list_.size() <= longest_console_list) {
      const Strings names = parse_gtest_console_list(console_list_);
      report.listed = cases_named({names.begin(), names.end()});
    }
    if (report.listed) report.framework_end = Finished{};
  }

  // A main() may keep its arguments from GoogleTest, or turn the report off. GoogleTest has then
  // still run to its end, and its exit code and its summary vouch for the results.
  void finish_run(std::optional<std::vector<GtestCase>> cases, ProcessReport& report) const {
    report.framework_end = Finished{};
    if (cases) {
      report.results = gtest_verdicts(std::move(*cases), console_, report.output);
    } else {
      report.results = events_.is_usable() ? events_.results(console_) : console_.ended();
      if (events_.has_failed() && events_.failures() == 0 && report.ending.exited_with(0))
        report.results.push_back({"", Outcome::failed, "GoogleTest says that its run failed"});
    }
    std::vector<std::string_view> names;
    for (const CaseResult& result : report.results) {
      report.left_cases_out |= result.outcome == Outcome::not_run;
      if (request_.cases.empty() && !result.name.empty()) names.emplace_back(result.name);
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

  // The markers stop if a case redirects its output, so the case that seems to be running is only
  // the last that is known to have begun.
  void finish_by_console(bool had_begun, ProcessReport& report) const {
    using Stage = GtestConsole::Stage;
    report.results = console_.ended();
    const Stage stage = console_.stage();
    if (auto running = console_.running()) {
      report.framework_end = EndedInCase{std::move(*running)};
    } else if (stage == Stage::global_set_up || (stage == Stage::unknown && !had_begun)) {
      report.framework_end = EndedInSetUp{};
    } else if (!report.results.empty()) {
      report.framework_end = EndedBetweenCases{};
    }
  }

  const Request& request_;
  CaseFilter filter_ = plan_filter(request_, limits);
  bool filtered_;
  bool streams_;
  std::string report_path_;
  std::string flags_path_;
  std::string running_path_;
  GrowingFile events_file_;
  GtestEvents events_;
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
  static const Framework framework{.name = "gtest",
                                   .title = "GoogleTest",
                                   .start = start_session<GtestSession>,
                                   .marks = marks,
                                   .select_case = select_case};
  return framework;
}

}  // namespace kpack
