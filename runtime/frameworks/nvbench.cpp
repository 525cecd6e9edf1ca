// The adapter for nvbench. A benchmark is a case, and each of its states has figures of its own.
//
// nvbench turns an exception into a skipped state and exits with 0, so verdicts come from its JSON
// file. nvbench writes that file only as it finishes. Its log tells which benchmark is running, and
// gives the verdicts after an early end.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/process_output.hpp"
#include "frameworks/samples.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr auto nowhere = std::string::npos;
constexpr std::string_view error_mark = "Unexpected error: ";

// A case's key has the index of each benchmark with its name. A name such as "2d" would be taken
// for an index.
Strings select_case(const Case& test) {
  Strings arguments;
  for (const auto& index : words(test.key.empty() ? test.name : test.key))
    arguments.insert(arguments.end(), {"--benchmark", index});
  return arguments;
}

// Takes the user's choices of benchmarks off `arguments`. Each is "-b NAME", with the options that
// follow it and apply only to it.
std::vector<Strings> take_choices(Strings& arguments) {
  const auto is_flag = [](const auto& word) { return word == "-b" || word == "--benchmark"; };
  const auto first = std::ranges::find_if(arguments, is_flag);
  std::vector<Strings> choices;
  for (auto word = first; word != arguments.end(); ++word) {
    if (is_flag(*word)) choices.emplace_back();
    choices.back().push_back(*word);
  }
  arguments.erase(first, arguments.end());
  return choices;
}

bool chooses(const Strings& choice, const Case& test) {
  return choice.size() > 1 && (choice[1] == test.name || contains(words(test.key), choice[1]));
}

// Reads the headings of --list, such as "## [0] `copy` (4 configurations)".
std::vector<Case> read_list(const std::string& output) {
  std::vector<Case> cases;
  for (const std::string& line : split(output, "\n")) {
    const std::size_t start = line.find("] `");
    const std::size_t end = line.rfind("` (");
    if (!line.starts_with("## [") || start == nowhere || end == nowhere || end < start + 3)
      continue;
    const std::string name = line.substr(start + 3, end - start - 3);
    auto test = std::ranges::find(cases, name, &Case::name);
    if (test == cases.end()) test = cases.insert(test, {name});
    test->key += (test->key.empty() ? "" : " ") + line.substr(4, start - 4);
  }
  return cases;
}

// One failed state fails a benchmark, which skips only if all its states have skipped.
void add_state(Outcome outcome, const std::string& message, CaseResult& result) {
  if (outcome == Outcome::failed) {
    if (result.outcome != Outcome::failed) result.message.clear();
    if (result.message.size() < Excerpt::kept_at_each_end)
      result.message += (result.message.empty() ? "" : "\n") + message;
    result.outcome = outcome;
  } else if (result.outcome == Outcome::not_run ||
             (result.outcome == Outcome::skipped && outcome == Outcome::passed)) {
    result.outcome = outcome;
    result.message = message;
  }
}

// Returns the numbers of a state's summaries by tag. Each is written as a string.
std::map<std::string, double> numbers_of(const json& state) {
  std::map<std::string, double> numbers;
  for (const json& summary : state.value("summaries", json::array())) {
    for (const json& datum : summary.value("data", json::array())) {
      if (datum.value("name", "") != "value" || datum.value("type", "") == "string") continue;
      const double number = std::strtod(datum.value("value", "nan").c_str(), nullptr);
      if (std::isfinite(number)) numbers[summary.value("tag", "")] = number;
    }
  }
  return numbers;
}

// Adds the figures of one kind of measurement, whose tags start with `kind`.
void add_figures(std::map<std::string, double>& numbers, const std::string& kind,
                 const std::string& clock, const std::string& suffix,
                 std::vector<Figure>& figures) {
  using Better = Figure::Better;
  const std::string time = sformat("{}/time/{}/", kind, clock);
  if (!numbers.contains(time + "mean")) return;
  // nvbench gives no noise for fewer than five samples.
  const bool has_noise = numbers.contains(time + "stdev/relative");
  const double noise = numbers[time + "stdev/relative"];
  const auto samples = static_cast<std::size_t>(
      has_noise ? std::clamp(numbers[kind + "/sample_size"], 1.0, 1e15) : 1);
  const double mean = numbers[time + "mean"];
  const double middle = numbers.contains(time + "median") ? numbers[time + "median"] : mean;
  Figure& figure = figures.emplace_back(
      Figure{clock + "_time" + suffix, "s", middle, noise * mean, samples, Better::lower});
  if (numbers.contains(time + "iqr/relative"))
    figure.usual_deviation = deviation_from_quartiles(numbers[time + "iqr/relative"] * middle);
  const auto add_rate = [&](const char* tag, const char* name, const char* unit) {
    if (!numbers.contains(kind + tag)) return;
    const double rate = numbers[kind + tag];
    figures.push_back({name + suffix, unit, rate, noise * rate, samples, Better::higher});
  };
  add_rate("/bw/global/bytes_per_second", "bytes_per_second", "B/s");
  add_rate("/bw/item_rate", "items_per_second", "items/s");
}

void add_figures(const json& state, const std::string& title, std::vector<Figure>& figures) {
  const std::string suffix = title.empty() ? "" : sformat(" [{}]", title);
  auto numbers = numbers_of(state);
  std::vector<Figure> added;
  add_figures(numbers, "nv/cold", "gpu", suffix, added);
  add_figures(numbers, "nv/cpu_only", "cpu", suffix, added);
  // A batch is timed as a whole, so this time has no spread by which to judge a change.
  if (const auto batch = numbers.find("nv/batch/time/gpu/mean"); batch != numbers.end())
    added.push_back({"batch_gpu_time" + suffix, "s", batch->second});
  for (Figure& figure : added) {
    if (std::ranges::find(figures, figure.name, &Figure::name) == figures.end())
      figures.push_back(std::move(figure));
  }
}

void read_benchmark(const json& benchmark, CaseResult& result) {
  const bool has_one_device = benchmark.value("devices", json::array()).size() <= 1;
  for (const json& state : benchmark.value("states", json::array())) {
    // A figure's name must be the same on every machine, whichever device the run has.
    std::string title = state.at("name");
    if (has_one_device && title.starts_with("Device="))
      title = trim(title.substr(std::min(title.find(' '), title.size())));
    const std::string reason = state.value("skip_reason", "");
    if (!state.at("is_skipped").get<bool>()) {
      add_state(Outcome::passed, "", result);
      add_figures(state, title, result.details.figures);
    } else if (reason.starts_with(error_mark)) {
      add_state(Outcome::failed, title.empty() ? reason : sformat("{}: {}", title, reason), result);
    } else {
      add_state(Outcome::skipped, reason, result);
    }
  }
  add_state(Outcome::skipped, "it has no states", result);
}

// Returns nullopt unless `text` is a whole report in a format of version 1.
std::optional<std::vector<CaseResult>> read_report(const std::string& text) {
  try {
    const json report = json::parse(text);
    if (report.at("meta").at("version").at("json").at("major") != 1) return std::nullopt;
    std::vector<CaseResult> results;
    for (const json& benchmark : report.at("benchmarks")) {
      const std::string name = benchmark.at("name");
      auto result = std::ranges::find(results, name, &CaseResult::name);
      if (result == results.end()) result = results.insert(result, {name});
      read_benchmark(benchmark, *result);
    }
    return results;
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

class NvbenchSession : public Session {
 public:
  NvbenchSession(const Request& request, const std::string& scratch, Command& command)
      : request_(request), log_(scratch + ".log"), report_path_(scratch + ".json") {
    add_arguments(command, request.arguments);
    choices_ = take_choices(command.arguments);
    if (request.lists()) {
      command.arguments.emplace_back("--list");
      return;
    }
    add_arguments(command, {"--json", report_path_, "--markdown", log_.path()});
    if (request.cases.empty() || (request.is_whole && request.shuffle_seed == 0)) {
      for (const Strings& choice : choices_) add_arguments(command, choice);
      return;
    }
    for (const Case* test : request.cases) {
      if (choices_.empty()) add_arguments(command, select_case(*test));
      for (const Strings& choice : choices_) {
        if (chooses(choice, *test)) add_arguments(command, choice);
      }
    }
  }

  void read(std::string_view output) override {
    if (request_.lists() && console_list_.size() <= longest_console_list) console_list_ += output;
  }

  std::string poll_files() override {
    log_.read([this](std::string_view bytes) {
      for (const char c : bytes) {
        if (c != '\n' && line_.size() < Excerpt::kept_at_each_end) line_ += c;
        if (c == '\n') read_line(std::exchange(line_, {}));
      }
    });
    return {};
  }

  [[nodiscard]] Position position() const override {
    const auto failures = std::ranges::count_if(logged_, is_failure, &CaseResult::outcome);
    return {logged_.size() + (running_ ? 1 : 0), running_ ? running_->name : "",
            static_cast<std::size_t>(failures)};
  }

  void finish(ProcessReport& report) override {
    report.list_was_filtered = !choices_.empty();
    if (request_.lists()) return finish_list(report);
    auto results = read_report(try_read_file(report_path_).value_or(""));
    remove_tree(report_path_);
    remove_tree(log_.path());
    if (results || log_has_ended_) end_benchmark();
    if (running_) {
      running_->output = report.output;
      running_->seconds = seconds_since(began_);
      report.framework_end = EndedInCase{*running_};
    } else if (results || log_has_ended_) {
      report.framework_end = Finished{};
    } else {
      report.framework_end = EndedInSetUp{};
    }
    report.results = results ? with_times(std::move(*results)) : logged_;
    // The output cannot be told apart by benchmark, so the first failure gets all of it.
    const auto failure = std::ranges::find_if(report.results, is_failure, &CaseResult::outcome);
    if (failure != report.results.end()) failure->output = report.output;
    if (!results) return;
    report.listed.emplace();
    for (const CaseResult& result : report.results) report.listed->push_back({result.name});
  }

 private:
  // The log is in a block of code, and has lines such as "Run:  [1/4] copy [Device=0 Size=2^20]".
  void read_line(std::string line) {
    if (log_has_ended_) return;
    if (line == "```" && running_) {
      log_has_ended_ = true;
    } else if (line.starts_with("Run:  ")) {
      line.erase(0, line.starts_with("Run:  [") ? line.find("] ") + 2 : 6);
      begin_state(line.substr(0, std::min(line.find(" [Device="), line.rfind(" ["))));
    } else if (line.starts_with("Fail: ") || line.starts_with("Skip: ")) {
      state_ = {"", line[0] == 'F' ? Outcome::failed : Outcome::skipped, line.substr(6)};
    }
  }

  void begin_state(const std::string& name) {
    if (running_ && running_->name == name) {
      add_state(state_.outcome, state_.message, *running_);
    } else {
      end_benchmark();
      running_ = {name};
      began_ = std::chrono::steady_clock::now();
    }
    state_ = {"", Outcome::passed};
  }

  void end_benchmark() {
    if (!running_) return;
    add_state(state_.outcome, state_.message, *running_);
    running_->seconds = seconds_since(began_);
    logged_.push_back(std::move(*running_));
    running_.reset();
  }

  [[nodiscard]] std::vector<CaseResult> with_times(std::vector<CaseResult> results) const {
    for (const CaseResult& seen : logged_) {
      const auto result = std::ranges::find(results, seen.name, &CaseResult::name);
      if (result != results.end()) result->seconds += seen.seconds;
    }
    return results;
  }

  void finish_list(ProcessReport& report) const {
    if (!report.ending.exited_with(0) || console_list_.size() > longest_console_list) return;
    std::vector<Case> cases = read_list(console_list_);
    for (const Strings& choice : choices_) {
      if (std::ranges::any_of(cases, [&](const Case& test) { return chooses(choice, test); }))
        continue;
      report.framework_end = EndedElsewhere{", and has no benchmark for " + join(choice, " ")};
      return;
    }
    if (cases.empty() && !request_.arguments.empty()) {
      report.framework_end = EndedElsewhere{", and gave no list; check the arguments after --"};
      return;
    }
    std::erase_if(cases, [&](const Case& test) {
      const auto is_for_it = [&](const Strings& choice) { return chooses(choice, test); };
      return !choices_.empty() && std::ranges::none_of(choices_, is_for_it);
    });
    report.framework_end = Finished{};
    report.listed = std::move(cases);
  }

  const Request& request_;
  GrowingFile log_;
  std::string report_path_;
  std::vector<Strings> choices_;
  std::string console_list_;
  std::string line_;                   // The unfinished last line of the log.
  std::vector<CaseResult> logged_;     // The benchmarks that have ended, as the log has them.
  std::optional<CaseResult> running_;  // With the states that have ended.
  CaseResult state_;                   // The state that is running.
  std::chrono::steady_clock::time_point began_;
  bool log_has_ended_ = false;
};

}  // namespace

const Framework& nvbench_framework() {
  static const Marks marks{
      "NVBench encountered an error",      // In the usual main().
      "_ZN7nvbench13option_parser5parse",  // What another main() calls, in a shared library.
  };
  static const Framework framework{.name = "nvbench",
                                   .title = "nvbench",
                                   .start = start_session<NvbenchSession>,
                                   .marks = marks,
                                   .select_case = select_case,
                                   .is_benchmark = true};
  return framework;
}

}  // namespace kpack
