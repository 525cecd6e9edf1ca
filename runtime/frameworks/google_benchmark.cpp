// The adapter for Google Benchmark. Verdicts and figures come from its JSON file, since the program
// exits with 0 even after an error.
//
// The file names a benchmark only once the benchmark has ended. Benchmarks run in the order of the
// list, so the running benchmark is the first that has no result.
//
// Every setting is given as a variable. A main() may keep its arguments from the library or refuse
// those that it does not know, and a flag of the user's or of main()'s overrides a variable.
#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "frameworks/filter.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/google_benchmark_report.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {
namespace {

// std::regex uses the stack in proportion to the length of its expression.
constexpr std::size_t longest_filter = 8'000;
// Five tenths of a second take about as long as the library's one measurement of half a second.
// The time has no unit, because versions before 1.8 take none.
constexpr const char* usual_repetitions = "5";
constexpr const char* usual_min_time = "0.1";
constexpr std::string_view no_match_mark = "Failed to match any benchmarks against regex: ";
constexpr std::string_view help_mark = "[--benchmark_list_tests=";

std::string variable_for(std::string_view setting) {
  std::string name = "BENCHMARK_";
  for (const char c : setting) name += c == '_' ? c : static_cast<char>(c - 'a' + 'A');
  return name;
}

bool is_flag_for(std::string_view setting, std::string_view argument) {
  return argument.substr(0, argument.find('=')) == sformat("--benchmark_{}", setting);
}

// Returns the value that `command` gives to a setting such as "filter", by a flag or a variable.
std::optional<std::string> value_of(std::string_view setting, const Command& command) {
  auto value = command.environment.get(variable_for(setting));
  for (const auto& argument : command.arguments) {
    const std::size_t equals = argument.find('=');
    if (is_flag_for(setting, argument))
      value = equals == std::string::npos ? "true" : argument.substr(equals + 1);
  }
  return value;
}

void set(std::string_view setting, std::string_view value, Command& command) {
  std::erase_if(command.arguments, [&](const auto& each) { return is_flag_for(setting, each); });
  command.environment.set(variable_for(setting), value);
}

// Returns an extended regular expression that matches only the names of `cases`.
std::string expression_for(const Cases& cases) {
  Strings names;
  for (const Case* test : cases) {
    std::string& quoted = names.emplace_back();
    for (const char c : test->name) {
      if (contains(".[\\()*+?{|^$", {&c, 1})) quoted += '\\';
      quoted += c;
    }
  }
  return sformat("^({})$", join(names, "|"));
}

Strings select_case(const Case& test) {
  if (test.name.empty()) return {};
  return {"--benchmark_filter=" + expression_for({&test})};
}

std::string without_numbers(std::string line) {
  std::erase_if(line, [](char c) { return c >= '0' && c <= '9'; });
  return line;
}

// Removes from `lines` one line for each of `others`. A sentence may differ in its numbers, as a
// line of a log does, and a line with no end may have a name after it.
void subtract(const Strings& others, Strings& lines) {
  for (const auto& whole : others) {
    const std::string other = whole.substr(0, whole.find(no_match_mark));
    auto found = std::ranges::find(lines, other);
    if (found == lines.end() && contains(other, " "))
      found = std::ranges::find(lines, without_numbers(other), without_numbers);
    if (found != lines.end()) {
      lines.erase(found);
      continue;
    }
    found = std::ranges::find_if(lines, [&](const auto& line) { return line.starts_with(other); });
    if (found != lines.end()) found->erase(0, other.size());
  }
}

// Counts a text in an output that comes in pieces.
struct MarkCounter {
  std::string_view mark;
  std::string tail;
  std::size_t count = 0;

  void read(std::string_view output) {
    tail += output;
    for (auto at = tail.find(mark); at != std::string::npos; at = tail.find(mark, at + 1)) ++count;
    tail.erase(0, tail.size() - std::min(tail.size(), mark.size() - 1));
  }
};

class GoogleBenchmarkSession : public Session {
 public:
  GoogleBenchmarkSession(const Request& request, const std::string& scratch, Command& command)
      : request_(request), file_(scratch + ".json") {
    add_arguments(command, request.arguments);
    filtered_ = value_of("filter", command).has_value();
    const std::string mixes = value_of("enable_random_interleaving", command).value_or("0");
    is_in_order_ = matches_any({"0", "f", "false", "n", "no", "off"}, lower_case(mixes));
    if (const auto path = value_of("out", command); path && !path->empty())
      users_file_ = path->starts_with('/') ? *path : join_path(command.folder, *path);
    users_format_ = value_of("out_format", command).value_or("json");
    set("out", file_.path(), command);
    set("out_format", "json", command);
    if (request.lists()) {
      set("list_tests", "true", command);
      set("format", "console", command);
      command_ = command;
      return;
    }
    set("report_aggregates_only", "false", command);  // That would hide a failed repetition.
    if (!value_of("repetitions", command)) {
      set("repetitions", usual_repetitions, command);
      if (!value_of("min_time", command)) set("min_time", usual_min_time, command);
    }
    select(command);
  }

  void read(std::string_view output) override {
    if (request_.lists() && console_list_.size() <= longest_console_list) console_list_ += output;
    errors_.read(output);
    headings_.read(output);
  }

  std::string poll_files() override {
    file_.read([this](std::string_view bytes) { report_.read(bytes); });
    while (next_ < order_.size() && report_.has(order_[next_]->name)) ++next_;
    return {};
  }

  [[nodiscard]] Position position() const override {
    const std::string name = running_name();
    return {report_.size() + (name.empty() ? 0 : 1), name, report_.failures()};
  }

  void finish(ProcessReport& report) override {
    report.list_was_filtered = filtered_;
    if (request_.lists()) {
      finish_list(report);
    } else {
      finish_run(report);
      copy_users_file(report);
    }
    remove_tree(file_.path());
  }

 private:
  void select(Command& command) {
    if (is_one_program()) return;
    const CaseFilter filter =
        plan_filter({.cases = request_.cases, .is_whole = request_.is_whole}, {longest_filter});
    if (!filter.empty()) set("filter", expression_for(filter.cases), command);
    leaves_cases_out_ = filter.leaves_cases_out;
    order_ = filter.empty() ? request_.cases : filter.cases;
    std::ranges::sort(order_, std::less{});  // The cases are elements of the list.
  }

  // Whether the list has shown that the program is to be judged as a plain one.
  [[nodiscard]] bool is_one_program() const {
    return request_.cases.size() == 1 && request_.cases.front()->name.empty();
  }

  [[nodiscard]] std::string running_name() const {
    const bool is_known = report_.has_begun() && !report_.has_ended() && next_ < order_.size() &&
                          (is_in_order_ || next_ + 1 == order_.size());
    return is_known ? order_[next_]->name : "";
  }

  void finish_list(ProcessReport& report) const {
    // main() may check what its benchmarks have computed, and so fail after a list.
    const bool has_listed = report.ending.exited_with(0) ||
                            (report.ending.kind == Ending::Kind::exited && file_.has_appeared());
    if (!has_listed || console_list_.size() > longest_console_list) return;
    if (contains(console_list_, help_mark)) {
      report.framework_end =
          EndedElsewhere{", and gave its help instead; check the arguments after --"};
      return;
    }
    report.framework_end = Finished{.exit_code_explained = true};
    report.listed = file_.has_appeared() ? listed_cases(report.seconds) : std::vector<Case>(1);
  }

  // Nothing sets the names apart from what main() prints, such as the name of the GPU. So the
  // program lists again, with a filter that no name matches, and the difference is the list.
  [[nodiscard]] std::vector<Case> listed_cases(double seconds) const {
    std::vector<Case> cases;
    if (contains(console_list_, no_match_mark)) return cases;
    Command command = command_;
    set("filter", "^$", command);
    const Captured rest = run_captured(command, 10 + 4 * seconds, longest_console_list);
    // If main() chooses the benchmarks itself, the program can only run whole.
    if (!contains(rest.output, no_match_mark)) return std::vector<Case>(1);
    Strings lines = split(console_list_, "\n");
    subtract(split(rest.output, "\n"), lines);
    std::unordered_set<std::string_view> seen{""};  // Benchmarks that share a name count as one.
    for (const auto& name : lines) {
      if (seen.insert(name).second) cases.push_back({name});
    }
    return cases;
  }

  void finish_run(ProcessReport& report) const {
    // Each call of RunSpecifiedBenchmarks starts the file afresh.
    if (!report_.has_begun() || is_one_program() || (headings_.count > 1 && order_.empty()))
      return finish_as_one_program(report);
    report.results = report_.results();
    report.left_cases_out = leaves_cases_out_;
    // The output cannot be told apart by benchmark, so the first failure gets all of it.
    const auto failure = std::ranges::find_if(report.results, is_failure, &CaseResult::outcome);
    if (failure != report.results.end()) failure->output = report.output;
    if (report_.has_ended()) {
      report.framework_end = Finished{};
      report.listed.emplace();
      for (const CaseResult& result : report.results) report.listed->push_back({result.name});
    } else if (is_in_order_ || !running_name().empty()) {
      report.framework_end = EndedInCase{{.name = running_name(),
                                          .output = report.output,
                                          .seconds = report_.seconds_since_last_result()}};
    }
    if (report_.failures() == 0 && errors_.count > 0)
      report.results.push_back(result_of_unreported_error(report));
  }

  // main() may have run no benchmark, or have chosen another file or another reporter.
  void finish_as_one_program(ProcessReport& report) const {
    report.framework_end = EndedInSetUp{};
    const bool may_be_plain = request_.cases.empty() && report.ending.exited_with(0);
    if (contains(report.output, help_mark) || (!may_be_plain && !is_one_program())) return;
    report.framework_end = Finished{.exit_code_explained = true};
    report.listed.emplace();
    if (may_be_plain && contains(report.output, no_match_mark)) return;
    report.listed->emplace_back();
    CaseResult& result = report.results.emplace_back(result_of_program(report));
    if (is_failure(result.outcome)) return;
    if (report_.failures() > 0 || errors_.count > 0) {
      result = result_of_unreported_error(report);
    } else if (headings_.count == 1 && report_.has_begun() && !report_.has_ended()) {
      result = {"", Outcome::exited, "the program exited during a benchmark", report.output};
    }
  }

  static CaseResult result_of_unreported_error(const ProcessReport& report) {
    return {"", Outcome::failed, "a benchmark called SkipWithError; the output names it",
            report.output, report.seconds};
  }

  void copy_users_file(ProcessReport& report) const {
    if (users_file_.empty() || !file_.has_appeared()) return;
    const auto warn = [&](std::string text) {
      report.remarks.push_back({.text = std::move(text)});
    };
    if (users_format_ != "json") {
      return warn(sformat("{} was not written, as the bundle needs --benchmark_out_format=json",
                          name_of(users_file_)));
    }
    try {
      Fd::open(users_file_, O_WRONLY | O_CREAT | O_TRUNC).write(read_file(file_.path()));
    } catch (const Error& error) {
      warn(error.what());
    }
  }

  const Request& request_;
  GrowingFile file_;
  GoogleBenchmarkReport report_;
  Command command_;  // For a list.
  std::string console_list_;
  MarkCounter errors_{"ERROR OCCURRED: '"};
  MarkCounter headings_{"\nRun on ("};  // One for each call of RunSpecifiedBenchmarks.
  Cases order_;           // The cases that the process will run, in order, if they are known.
  std::size_t next_ = 0;  // The first of them that has no result.
  std::string users_file_;
  std::string users_format_;
  bool filtered_ = false;
  bool is_in_order_ = true;
  bool leaves_cases_out_ = false;
};

}  // namespace

const Framework& google_benchmark_framework() {
  static const Marks marks{
      no_match_mark,                            // In a static library.
      "_ZN9benchmark22RunSpecifiedBenchmarks",  // What main() calls, in a shared library.
  };
  static const Framework framework{.name = "google-benchmark",
                                   .title = "Google Benchmark",
                                   .start = start_session<GoogleBenchmarkSession>,
                                   .marks = marks,
                                   .select_case = select_case,
                                   .is_benchmark = true};
  return framework;
}

}  // namespace kpack
