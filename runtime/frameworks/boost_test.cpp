// The adapter for Boost.Test. A case's name is its path below the master suite, as in
// "fft/sizes/_3".
//
// Verdicts come from the XML report, which Boost writes only as it finishes. The log in its
// readable format is the only log that Boost flushes as it goes, so that log tells which case is
// running, and gives the verdicts after an early end. The list is the graph of --list_content=DOT.
//
// If the log or the report goes to a file, a call of exit() crashes in Boost's destructors, and the
// exit code is lost. So a process that crashes before its first case, as one that would skip with
// 77 does, is started again, and then writes both to the console.
//
// Settings are given as variables, because Boost refuses a flag that is given twice, and ignores a
// flag that follows "--". The filter is the exception, since a Boost program that a test starts
// would inherit the variable and leave out its own cases.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <unordered_set>
#include <utility>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "frameworks/filter.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr int exception_code = 200;  // Boost's exit code for an error outside the cases.

// --- Filters

// A filter cannot quote its own syntax, and takes a wildcard only at either end of a name. Boost
// keeps those characters out of the names that its macros make.
std::string pattern_for(const std::string& name) {
  Strings parts = split(name, "/");
  for (std::string& part : parts) {
    if (const auto at = part.find_first_of(":,*@+!"); at != nowhere) part.replace(at, nowhere, "*");
  }
  return join(parts, "/");
}

Strings select_case(const Case& test) {
  if (test.name.empty()) return {};
  return {"--run_test=" + (test.key.empty() ? pattern_for(test.name) : test.key)};
}

// Whether `filter`, such as "@gpu" or "fft/small,large*", names `test` or a suite around it.
bool names(const std::string& filter, const Case& test) {
  if (filter.starts_with('@')) return contains(test.labels, filter.substr(1));
  Strings levels = split(filter, "/");
  std::erase(levels, "");
  const Strings parts = split(test.name, "/");
  const auto matches = [](const std::string& level, const std::string& part) {
    return std::ranges::any_of(split(level, ","),
                               [&](const auto& each) { return matches_wildcards(each, part); });
  };
  return levels.size() <= parts.size() &&
         std::equal(levels.begin(), levels.end(), parts.begin(), matches);
}

// --- The list

// Takes the last `mark` and all that follows it off `text`, and returns what followed.
std::string take_last(std::string& text, std::string_view mark) {
  const std::size_t at = text.rfind(mark);
  if (at == nowhere) return {};
  std::string rest = text.substr(at + mark.size());
  text.resize(at);
  return rest;
}

// Reads a case or a suite, whose label is "name|file(line)|timeout=1|labels: @a @b".
Case read_unit(std::string line, const Case& parent) {
  constexpr std::string_view mark = ",label=\"";
  Case unit{.labels = parent.labels};
  take_last(line, "\"];");
  const std::size_t label = line.find(mark);
  unit.disabled = contains(line.substr(0, label), "color=yellow");
  line.erase(0, label + mark.size());
  const std::string labels = take_last(line, "|labels: @");
  if (!labels.empty()) {
    std::ranges::move(split(replace_all(labels, " @", "\n"), "\n"),
                      std::back_inserter(unit.labels));
  }
  take_last(line, "|expected failures=");
  take_last(line, "|timeout=");
  unit.file = take_last(line, "|");
  unit.line = static_cast<unsigned>(std::strtoul(take_last(unit.file, "(").c_str(), nullptr, 10));
  unit.name = parent.name.empty() ? line : parent.name + "/" + line;
  return unit;
}

// Puts the cases of the units `one` and `other` in one group, with those of their present groups.
void join_groups(const std::string& one, const std::string& other, std::vector<Case>& cases) {
  const auto is_in_either = [&](const Case& test) {
    const std::string path = test.name + "/";
    return path.starts_with(one + "/") || path.starts_with(other + "/");
  };
  std::unordered_set<std::string> groups;
  for (const Case& test : cases) {
    if (!test.group.empty() && is_in_either(test)) groups.insert(test.group);
  }
  for (Case& test : cases) {
    if (groups.contains(test.group) || is_in_either(test)) test.group = one;
  }
}

// Returns the cases of a whole graph. Cases that depends_on ties together are a group.
std::optional<std::vector<Case>> read_list(const std::string& output) {
  const std::size_t start = output.find("digraph G {");
  if (output.find("}\n}\n", start) == nowhere) return std::nullopt;
  std::vector<Case> cases;
  std::vector<Case> suites;
  std::map<std::string, std::string> name_of_node;
  std::vector<std::pair<std::string, std::string>> dependencies;
  for (std::string& line : split(output.substr(start), "\n")) {
    if (line == "{") {  // The last unit is a suite. The first brace is the master suite's.
      const bool is_master = suites.empty() || cases.empty();
      suites.push_back(is_master ? Case{} : cases.back());
      if (!is_master) cases.pop_back();
    } else if (line == "}" && !suites.empty()) {
      suites.pop_back();
      if (suites.empty()) break;
    } else if (!suites.empty() && contains(line, "[shape=Mrecord") && contains(line, ",label=\"")) {
      cases.push_back(read_unit(line, suites.back()));
      name_of_node[line.substr(0, line.find('['))] = cases.back().name;
    } else if (!take_last(line, "[color=red").empty()) {
      const std::string needed = take_last(line, " -> ");
      dependencies.emplace_back(line, needed);
    }
  }
  for (const auto& [one, other] : dependencies)
    join_groups(name_of_node[one], name_of_node[other], cases);
  return cases;
}

// Boost's list ignores the user's `filters`, so they are applied here. Each case gets the filter
// that selects it as its key. Selecting a case also enables the cases that it depends on, so the
// key turns off again those that would not run in place.
void apply_filters(const Strings& filters, bool run_disabled, std::vector<Case>& cases) {
  const auto is_selector = [](const auto& each) { return each[0] != '!' && each[0] != '+'; };
  const bool has_selector = std::ranges::any_of(filters, is_selector);
  std::map<std::string, std::string> turned_off;  // By group.
  std::vector<Case> kept;
  for (Case& test : cases) {
    bool is_chosen = false;
    bool is_refused = false;
    for (const std::string& filter : filters) {
      (filter[0] == '!' ? is_refused : is_chosen) |=
          names(filter.substr(is_selector(filter) ? 0 : 1), test);
    }
    test.disabled &= !is_chosen && !has_selector && !run_disabled;
    if (!test.group.empty() && (is_refused || test.disabled))
      turned_off[test.group] += ":!" + pattern_for(test.name);
    if (!is_refused && (is_chosen || !has_selector)) kept.push_back(std::move(test));
  }
  for (Case& test : kept)
    test.key = pattern_for(test.name) + (test.disabled ? "" : turned_off[test.group]);
  cases = std::move(kept);
}

// --- The log

class Log {
 public:
  // Returns the lines that the tests logged.
  std::string read(std::string_view bytes) {
    std::string said;
    for (const char c : bytes) {
      if (c != '\n' && line_.size() < Excerpt::kept_at_each_end) line_ += c;
      if (c == '\n') read_line(std::exchange(line_, {}), said);
    }
    all_said.add(said);
    return said;
  }

  [[nodiscard]] const CaseResult* result_of(const std::string& name) const {
    const auto place = places_.find(name);
    return place != places_.end() ? &results[place->second] : nullptr;
  }

  [[nodiscard]] bool is_in_global_set_up() const { return cases_begun == 0 && prefix_.empty(); }

  [[nodiscard]] FrameworkEnd early_end() const {
    if (running.name.empty())
      return has_left_a_unit_ ? FrameworkEnd(EndedBetweenCases{}) : EndedInSetUp{.prefix = prefix_};
    return EndedInCase{{.name = running.name,
                        .output = text_.text(),
                        .seconds = seconds_since(began_),
                        .details = running.details}};
  }

  // A case with any error has failed here, though the report may show that it expected the error.
  // The name of a suite that was skipped ends in a slash.
  std::vector<CaseResult> results;
  CaseResult running;  // Its name is empty between cases.
  Excerpt all_said;
  std::size_t cases_begun = 0;
  std::size_t sure_failures = 0;
  bool has_begun = false;
  bool has_ended = false;
  bool has_errors = false;

 private:
  void read_line(const std::string& line, std::string& said) {
    const std::size_t quote = line.find('"');
    std::string place = line.substr(0, quote);
    const std::string rest = quote != nowhere ? line.substr(quote + 1) : "";
    const std::string name = rest.substr(0, rest.rfind('"'));
    const std::size_t colon = place.rfind("): ");
    const std::string event = place.substr(colon != nowhere ? colon + 3 : 0);
    const bool is_error = event == "error: in " || event == "fatal error: in ";
    if (event == "Entering test case ") {
      take_last(place, "): ");
      const auto number = static_cast<unsigned>(whole_number(take_last(place, "(")).value_or(0));
      running = {prefix_ + name, Outcome::passed};
      if (number != 0) running.details = {place, number};
      text_ = {};
      began_ = std::chrono::steady_clock::now();
      ++cases_begun;
    } else if (event == "Leaving test case ") {
      end_case(rest.substr(name.size()));
    } else if (event.starts_with("Entering test ") || event.starts_with("Leaving test ")) {
      cross_suite(event, name);
    } else if ((event == "Test case " || event == "Test suite ") && contains(rest, skip_mark)) {
      const std::size_t at = rest.find(skip_mark);
      add({rest.substr(0, at) + (event == "Test suite " ? "/" : ""), Outcome::skipped,
           rest.substr(at + skip_mark.size()), "", 0, false});
    } else if (has_begun && !line.empty() && !line.ends_with(" did not check any assertions")) {
      said += line + "\n";
      text_.add(line + "\n");
      if (is_error) note_error(event, line);
    }
    has_errors |= is_error;
  }

  void cross_suite(const std::string& event, const std::string& name) {
    has_left_a_unit_ = event.starts_with("Leaving");
    if (event.ends_with(" module ")) {
      (has_left_a_unit_ ? has_ended : has_begun) = true;
    } else if (!has_left_a_unit_) {
      prefix_ += name + "/";
    } else if (prefix_.ends_with(name + "/")) {
      prefix_.resize(prefix_.size() - name.size() - 1);
    }
  }

  // Boost catches signals, and keeps its own timeouts.
  void note_error(const std::string& event, const std::string& line) {
    if (running.name.empty() || running.outcome > Outcome::failed) return;
    running.outcome = Outcome::failed;
    if (running.message.size() < Excerpt::kept_at_each_end) running.message += line + "\n";
    if (event != "fatal error: in ") return;
    ++sure_failures;
    if (contains(line, "\": signal: ") || contains(line, "\": memory access violation"))
      running.outcome = contains(line, "SIGALRM") ? Outcome::timed_out : Outcome::crashed;
  }

  // `time` is as in "; testing time: 12ms".
  void end_case(std::string time) {
    has_left_a_unit_ = true;
    if (running.name.empty()) return;
    const double unit = time.ends_with("ms") ? 1e-3 : 1e-6;
    running.seconds = unit * std::strtod(take_last(time, ": ").c_str(), nullptr);
    running.message = std::string(trim(running.message));
    if (kept_bytes_ >= most_output_kept) running.message = running.message.substr(0, 200);
    if (is_failure(running.outcome) && kept_bytes_ < most_output_kept)
      running.output = text_.text();
    kept_bytes_ += running.message.size() + running.output.size();
    add(std::exchange(running, {}));
  }

  void add(CaseResult result) {
    places_[result.name] = results.size();
    results.push_back(std::move(result));
  }

  static constexpr std::string_view skip_mark = "\" is skipped because ";

  std::string line_;
  std::string prefix_;  // The path of the suite that is running, with its slash.
  Excerpt text_;        // What the running case has logged.
  std::map<std::string, std::size_t> places_;  // In `results`, by name.
  std::size_t kept_bytes_ = 0;
  std::chrono::steady_clock::time_point began_;
  bool has_left_a_unit_ = false;  // Since the last suite began.
};

// --- The report

// Boost's report says "passed" of a case that never began, as after a crash or a failed set-up. So
// once anything has been aborted, a pass needs the log or a passed assertion to vouch for it.
class Report {
 public:
  Report(pugi::xml_node master, const Log& log, bool is_whole) : log_(log), is_whole_(is_whole) {
    const auto is_aborted = [](pugi::xml_node unit) {
      return verdict_of(unit) == "aborted" || verdict_of(unit) == "timed-out";
    };
    was_aborted_ = is_aborted(master) || !master.find_node(is_aborted).empty();
    read_suite(master, "", "", 0);
    if (verdict_of(master) != "passed" &&
        std::ranges::none_of(results, is_failure, &CaseResult::outcome))
      fail_program("Boost.Test says that its run failed");
    // The report leaves out whatever is disabled.
    for (const CaseResult& result : log.results) {
      if (!result.began && result.message == "disabled") results.push_back(result);
    }
    // The first failure may have caused the later ones, so the results go in the order of the run.
    std::ranges::stable_sort(results, std::less{}, [&](const CaseResult& result) {
      const CaseResult* seen = log.result_of(result.name);
      return seen != nullptr ? seen - log.results.data() : std::ssize(log.results);
    });
  }

  std::vector<CaseResult> results;
  Strings unrun;  // The cases that never began.

 private:
  static constexpr int deepest_nesting = 200;

  static std::string_view verdict_of(pugi::xml_node unit) {
    return unit.attribute("result").value();
  }

  void fail_program(std::string message) {
    results.push_back({"", Outcome::failed, std::move(message), log_.all_said.text()});
  }

  // `obstacle` is set below a suite whose fixture has failed.
  void read_suite(pugi::xml_node suite, const std::string& prefix, std::string obstacle,
                  int depth) {
    long long own_errors = suite.attribute("assertions_failed").as_llong();
    for (const auto unit : suite.children())
      own_errors -= unit.attribute("assertions_failed").as_llong();
    const std::string title = prefix.empty() ? "the program" : prefix.substr(0, prefix.size() - 1);
    // A suite may use up the expected failures of cases that were not selected.
    if (own_errors > 0 && (verdict_of(suite) != "passed" || !is_whole_)) {
      fail_program(sformat("a fixture of {} failed", title));
      if (verdict_of(suite) == "aborted") obstacle = results.back().message;
    }
    for (const auto unit : suite.children()) {
      const std::string name = prefix + unit.attribute("name").value();
      if (std::string_view(unit.name()) == "TestCase") {
        read_case(unit, name, obstacle);
      } else if (verdict_of(unit) == "skipped") {
        read_case(unit, name + "/", obstacle);
      } else if (depth < deepest_nesting) {
        read_suite(unit, name + "/", obstacle, depth + 1);
      }
    }
  }

  void read_case(pugi::xml_node unit, const std::string& name, const std::string& obstacle) {
    const std::string_view verdict = verdict_of(unit);
    const CaseResult* logged = log_.result_of(name);
    CaseResult result = logged != nullptr ? *logged : CaseResult{name};
    const bool has_checked = unit.attribute("assertions_passed").as_llong() > 0 ||
                             unit.attribute("assertions_failed").as_llong() > 0;
    if (verdict == "skipped") {
      result = {name, Outcome::skipped, logged != nullptr ? logged->message : "no reason given"};
      result.began = false;
    } else if (verdict != "passed") {
      result.outcome =
          verdict == "timed-out" ? Outcome::timed_out : std::max(result.outcome, Outcome::failed);
      if (result.message.empty()) result.message = sformat("its result is \"{}\"", verdict);
    } else if (logged != nullptr || has_checked || !was_aborted_) {
      result = {name, Outcome::passed, "", "", result.seconds, true, false, result.details};
    } else if (!obstacle.empty()) {
      result = {name, Outcome::failed, obstacle, "", 0, false};
    } else {
      return unrun.push_back(name);
    }
    results.push_back(std::move(result));
  }

  const Log& log_;
  bool is_whole_;
  bool was_aborted_ = false;
};

pugi::xml_node master_suite_in(std::string_view text, pugi::xml_document& document) {
  const std::size_t start = text.rfind("<TestResult>");
  const std::size_t end = text.find("</TestResult>", start);
  if (end == nowhere) return {};
  const std::string_view xml = text.substr(start, text.find('>', end) + 1 - start);
  const bool is_xml =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_escapes, pugi::encoding_utf8);
  return is_xml ? document.first_child().child("TestSuite") : pugi::xml_node();
}

// --- The session

struct Setting {
  std::string_view flag;
  std::string_view letter;    // Of its short flag, which takes the next word.
  std::string_view variable;  // After "BOOST_TEST_".
};

// Removes a setting from the program's variables and from `arguments`, and returns its values.
Strings take(const Setting& setting, Strings& arguments, Environment& environment) {
  Strings values;
  const std::string flag = sformat("--{}", setting.flag);
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--";) {
    if (*word == sformat("-{}", setting.letter) && word + 1 != arguments.end()) {
      values.push_back(word[1]);
      word = arguments.erase(word, word + 2);
    } else if (word->starts_with(flag + "=") || *word == sformat("--no_{}", setting.flag)) {
      values.push_back(word->substr(word->find('=') + 1));
      word = arguments.erase(word);
    } else {
      ++word;
    }
  }
  const std::string variable = sformat("BOOST_TEST_{}", setting.variable);
  if (const auto value = environment.get(variable); value && values.empty()) values = {*value};
  environment.unset(variable);
  return values;
}

class BoostTestSession : public Session {
 public:
  BoostTestSession(const Request& request, const std::string& scratch, Command& command)
      : request_(request),
        command_(&command),
        file_(scratch + ".log"),
        report_path_(scratch + ".xml") {
    // The suite's own arguments cannot be told from a wrapper's, whose short flags must stay.
    Strings arguments = request.arguments;
    const auto replace = [&](const Setting& setting, std::string_view value = {}) {
      Strings values = take(setting, arguments, command.environment);
      Environment none;
      for (auto& each : take({setting.flag, "\n", {}}, command.arguments, none))
        values.push_back(each);
      if (!value.empty()) set(setting.variable, value);
      return values;
    };
    replace({"output_format", "o", "OUTPUT_FORMAT"});
    replace({"report_format", "m", "REPORT_FORMAT"}, "XML");
    replace({"report_level", "r", "REPORT_LEVEL"}, "detailed");
    replace({"report_sink", "e", "REPORT_SINK"});
    replace({"result_code", "c", "RESULT_CODE"}, "yes");
    replace({"color_output", "x", "COLOR_OUTPUT"}, "no");
    const Strings levels = replace({"log_level", "l", "LOG_LEVEL"});
    const Strings formats = replace({"log_format", "f", "LOG_FORMAT"}, "HRF");
    const Strings sinks = replace({"log_sink", "k", "LOG_SINK"});
    Strings loggers = split(join(replace({"logger", "\n", "LOGGER"}), ":"), ":");
    if (!formats.empty() && !sinks.empty())
      loggers.push_back(sformat("{},{},{}", formats[0], levels.empty() ? "" : levels[0], sinks[0]));

    filters_ = split(join(replace({"run_test", "t", "RUN_FILTERS"}), ":"), ":");
    std::erase(filters_, "");
    if (request.shuffle_seed != 0)
      set("RANDOM", std::to_string(request.shuffle_seed + 1));  // 1 is the time.
    if (request.runs_cases()) select();
    add_arguments(command, arguments);
    if (request.lists() || runs_nothing_) set("LIST_CONTENT", "DOT");
    uses_files_ = request.runs_cases() && request.wants_live_report && !runs_nothing_;
    direct_logs(loggers, contains(levels, "all") || contains(levels, "success"));
    command_ = nullptr;
  }

  void read(std::string_view output) override {
    if (uses_files_) return;
    if (console_.size() <= longest_console_list) console_ += output;
    if (request_.runs_cases()) log_.read(output);
  }

  std::string poll_files() override {
    std::string said;
    file_.read([&](std::string_view bytes) { said += log_.read(bytes); });
    return said;
  }

  [[nodiscard]] Position position() const override {
    return {log_.cases_begun, log_.running.name, log_.sure_failures};
  }

  void finish(ProcessReport& report) override {
    const std::string text = uses_files_ ? try_read_file(report_path_).value_or("") : console_;
    remove_tree(report_path_);
    remove_tree(file_.path());
    report.list_was_filtered = !filters_.empty();
    report.left_cases_out = leaves_cases_out_;
    if (request_.lists()) return finish_list(report);
    pugi::xml_document document;
    const pugi::xml_node master = master_suite_in(text, document);
    const Ending& ending = report.ending;
    if (uses_files_ && master.empty() && log_.is_in_global_set_up() &&
        (ending.kind == Ending::Kind::signalled || ending.exited_with(exception_code))) {
      report.unsupported = Unsupported::live_report;
      return;
    }
    const std::string console = report.output;
    // Boost writes its complaints about the set-up in the report's file.
    if (uses_files_) report.output += log_.all_said.text() + text.substr(text.rfind('>') + 1);
    if (is_one_program() && uses_files_) return finish_as_one_program(report);
    // If the process was killed in a case, any report is a forked child's.
    const bool was_killed = !log_.running.name.empty() && ending.kind != Ending::Kind::exited;
    if (runs_nothing_) {
      report.framework_end = Finished{};
    } else if (!master.first_child().empty() && !was_killed) {
      finish_by_report(master, report);
    } else if (log_.has_begun) {
      finish_by_log(console, report);
    } else {
      finish_without_news(report);
    }
    // What the tests print cannot be told apart by case, so the first failure gets all of it.
    const auto failure = std::ranges::find_if(report.results, is_failure, &CaseResult::outcome);
    if (failure != report.results.end() && !failure->name.empty())
      failure->output.insert(0, console);
  }

 private:
  void set(std::string_view variable, std::string_view value) const {
    command_->environment.set(sformat("BOOST_TEST_{}", variable), value);
  }

  // Boost writes one log in each format, so the user's logs in other formats can stay.
  void direct_logs(Strings loggers, bool logs_successes) const {
    const char* level = logs_successes ? "all" : "test_suite";
    set("LOG_LEVEL", level);
    if (!uses_files_) return;
    set("LOG_SINK", file_.path());
    set("REPORT_SINK", report_path_);
    std::erase_if(loggers, [](const auto& each) { return !matches_any({"XML*", "JUNIT*"}, each); });
    if (!loggers.empty())
      set("LOGGER", sformat("HRF,{},{}:{}", level, file_.path(), join(loggers, ":")));
  }

  // Whether the list has shown that the program is to be judged as a plain one.
  [[nodiscard]] bool is_one_program() const {
    return request_.cases.size() == 1 && request_.cases.front()->name.empty();
  }

  // A filter enables every case that it names, so it must not name a disabled case.
  void select() {
    Strings filters = filters_;
    if (request_.cases.empty() || request_.is_whole || is_one_program()) {
      if (request_.run_disabled && filters.empty()) filters = {"*"};
    } else {
      Request enabled;
      std::ranges::copy_if(request_.cases, std::back_inserter(enabled.cases),
                           [](const Case* test) { return !test->disabled; });
      const CaseFilter filter = plan_filter(enabled, {longest_argument});
      filters.clear();
      for (const Case* test : filter.cases)
        filters.push_back(test->key.empty() ? pattern_for(test->name) : test->key);
      leaves_cases_out_ = filter.leaves_cases_out;
      runs_nothing_ = filters.empty();
      selected_.emplace();
      for (const Case* test : filter.cases) selected_->insert(test->name);
    }
    if (filters.empty()) return;
    if (contains(command_->arguments, "--")) return set("RUN_FILTERS", join(filters, ":"));
    command_->arguments.push_back("--run_test=" + join(filters, ":"));
  }

  void finish_list(ProcessReport& report) const {
    if (console_.size() > longest_console_list || !report.ending.exited_with(0)) return;
    report.listed = read_list(console_);
    if (report.listed) {
      apply_filters(filters_, request_.run_disabled, *report.listed);
    } else if (!gave_help(report)) {
      report.listed.emplace(
          1);  // The program has taken the list for itself, or runs no Boost test.
    }
    if (report.listed) report.framework_end = Finished{};
  }

  static bool gave_help(const ProcessReport& report) {
    return matches_any({"*Boost.Test argument*", "*Boost.Test module*"}, report.output);
  }

  void finish_by_report(pugi::xml_node master, ProcessReport& report) const {
    Report read(master, log_, !selected_ && filters_.empty());
    report.framework_end = Finished{};
    report.results = std::move(read.results);
    report.left_cases_out |= !read.unrun.empty();
    // The report leaves out the cases of a suite that was skipped.
    const auto is_suite = [](const CaseResult& result) { return result.name.ends_with('/'); };
    if (!report.left_cases_out && filters_.empty() && log_.has_ended &&
        std::ranges::none_of(report.results, is_suite)) {
      report.listed.emplace();
      for (const CaseResult& result : report.results) {
        if (!result.name.empty()) report.listed->push_back({result.name});
      }
    }
    drop_unselected(report);
    // What was run only as a dependency would end the next process too.
    const auto is_to_blame = [&](const CaseResult& result) {
      return is_failure(result.outcome) && selected_->contains(result.name);
    };
    if (!selected_ || std::ranges::any_of(report.results, is_to_blame)) return;
    const char* why = "its program ended in a test or a fixture that a selected test depends on";
    for (const Case* test : request_.cases) {
      if (!test->group.empty() && contains(read.unrun, test->name))
        report.results.push_back({test->name, Outcome::not_run, why});
    }
  }

  // Boost also calls the cases that a filter leaves out disabled. Some of them may be waiting for
  // the next process.
  void drop_unselected(ProcessReport& report) const {
    if (!selected_) return;
    std::erase_if(report.results, [&](const CaseResult& result) {
      const auto next = selected_->lower_bound(result.name);
      const bool is_selected =
          next != selected_->end() &&
          (result.name.ends_with('/') ? next->starts_with(result.name) : *next == result.name);
      return result.outcome == Outcome::skipped && !is_selected;
    });
  }

  // Without the report, only the exit code can show that the errors in the log were expected.
  void finish_by_log(const std::string& console, ProcessReport& report) const {
    report.results = log_.results;
    drop_unselected(report);
    report.framework_end = log_.has_ended ? Finished{} : log_.early_end();
    if (auto* end = std::get_if<EndedInCase>(&report.framework_end))
      end->running.output = console + (uses_files_ ? end->running.output : "");
    if (uses_files_ && !log_.has_ended && report.ending.kind == Ending::Kind::signalled &&
        report.ending.number == SIGSEGV) {
      report.remarks.push_back({.text = "Boost.Test did not catch a SIGSEGV, which usually means "
                                        "that a test called exit()"});
    }
    if (!log_.has_ended) return;
    report.left_cases_out |= log_.sure_failures > 0;
    if (!report.ending.exited_with(0) || log_.sure_failures > 0) return;
    for (CaseResult& result : report.results) {
      if (is_failure(result.outcome))
        result = {result.name, Outcome::passed, "", "", result.seconds};
    }
  }

  // The program has ended before its first case, or has taken both the log and the report.
  void finish_without_news(ProcessReport& report) const {
    const Ending& ending = report.ending;
    if (ending.exited_with(0) && uses_files_ && request_.cases.empty() && !log_.has_errors &&
        !gave_help(report)) {
      finish_as_one_program(report);
    } else if (ending.exited_with(exit_code::test_skipped) || ending.exited_with(exception_code) ||
               (uses_files_ && !file_.has_appeared())) {
      report.framework_end = EndedInSetUp{};
    }
  }

  static void finish_as_one_program(ProcessReport& report) {
    report.framework_end = Finished{.exit_code_explained = true};
    report.listed.emplace(1);
    report.results = {result_of_program(report)};
  }

  const Request& request_;
  Command* command_;  // Only while the session is being made.
  GrowingFile file_;
  std::string report_path_;
  std::string console_;  // Unless the process uses the files.
  Log log_;
  Strings filters_;                                // The user's.
  std::optional<std::set<std::string>> selected_;  // The cases that the runner's filter names.
  bool uses_files_ = false;
  bool leaves_cases_out_ = false;
  bool runs_nothing_ = false;  // Every requested case is disabled.
};

}  // namespace

const Framework& boost_test_framework() {
  static const Marks marks{
      "Boost.Test framework internal error",  // In the header-only and the static variant.
      "_ZN5boost9unit_test14unit_test_main",  // What main() calls, in the shared variant.
  };
  static const Framework framework{.name = "boost-test",
                                   .title = "Boost.Test",
                                   .start = start_session<BoostTestSession>,
                                   .marks = marks,
                                   .select_case = select_case};
  return framework;
}

}  // namespace kpack
