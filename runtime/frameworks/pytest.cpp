// The adapter for pytest, which works with the plugin in launcher/python.
//
// The plugin reads a request from one file. It appends a line of JSON to another file for its list,
// and for the start and the end of each case. A case's name is its node id, relative to KPACK_ROOT.
// A file that cannot be collected, or that is skipped whole, counts as one case.
//
// A process that waits after its list reads from a FIFO. A byte there means that the request has
// been replaced by one to run cases, and the end of the file means that there will be none.
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/process_output.hpp"
#include "frameworks/pytest_command_line.hpp"
#include "frameworks/samples.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr int usage_error_code = 4;
constexpr std::array action_names{"list", "run", "sum_up"};  // In the order of Request::Action.

// Returns pytest's complaint about its arguments, or "". The exit code does not tell, since pytest
// gives the same code for a conftest.py that it cannot import.
std::string usage_error_in(const std::string& output) {
  constexpr std::string_view mark = ": error: ";
  const auto at = output.find(mark, output.find("ERROR: usage: "));
  if (at == std::string::npos) return {};
  const auto start = at + mark.size();
  return output.substr(start, output.find('\n', start) - start);
}

// Cases that are parametrised from a set would otherwise have different ids in each process.
void fix_hash_seed(Environment& environment, json& request) {
  const std::string name = "PYTHONHASHSEED";
  const auto given = environment.get(name);
  const bool is_ignored = given == environment.get(host_variable_prefix + name);
  request["has_our_seed"] = is_ignored;
  request["host_seed"] = json::object();
  if (given) request["host_seed"][name] = *given;
  if (is_ignored) environment.set(name, given == "1" ? "2" : "1");
}

class PytestSession : public Session {
 public:
  PytestSession(const Request& request, const std::string& scratch, Command& command)
      : request_path_(scratch + ".request"),
        fifo_path_(scratch + ".fifo"),
        answers_(scratch + ".answers"),
        captured_{scratch + ".stdout", scratch + ".stderr"},
        fields_{{"answers", answers_.path()}, {"captured", captured_}, {"fifo", ""}} {
    for (const Vendor& vendor : vendors()) {
      for (const auto& mark : vendor.driver.mappings) fields_["gpu_mappings"].push_back(mark);
    }
    fix_hash_seed(command.environment, fields_);
    // Where the file system has no FIFOs, another process runs the cases.
    if (request.waiting != Request::Waiting::never && mkfifo(fifo_path_.c_str(), 0600) == 0) {
      fifo_ = Fd::open(fifo_path_, O_RDWR);
      fields_["fifo"] = fifo_path_;
    }
    write_request(request);
    command.environment.set("KPACK_PYTEST_REQUEST", request_path_);
    add_arguments(command, request.arguments);
  }

  [[nodiscard]] Position position() const override { return position_; }

  std::string poll_files() override {
    answers_.read([&](std::string_view bytes) {
      for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
        read_line(line_.append(bytes.substr(0, end)));
        line_.clear();
        bytes.remove_prefix(end + 1);
      }
      line_ += bytes;
    });
    return {};
  }

  std::optional<ProcessReport> list_if_waiting() override {
    if (!std::exchange(is_waiting_, false) || !seen_.listed) return std::nullopt;
    return ProcessReport{.framework_end = Finished{},
                         .listed = std::exchange(seen_.listed, {}),
                         .list_was_filtered = seen_.list_was_filtered};
  }

  void resume(const Request& request) override {
    write_request(request);
    fifo_.write("!");
  }

  void dismiss() override { fifo_ = {}; }

  void finish(ProcessReport& report) override {
    Excerpt printed;
    for (const auto& path : captured_) {
      if (!position_.current_case.empty())
        GrowingFile(path).read([&](std::string_view bytes) { printed.add(bytes); });
      remove_tree(path);
    }
    remove_tree(request_path_);
    remove_tree(fifo_path_);
    remove_tree(answers_.path());
    seen_.ending = report.ending;
    seen_.seconds = report.seconds;
    seen_.details = std::move(report.details);
    seen_.exit_code_is_foreign |= report.exit_code_is_foreign;
    seen_.output = std::move(report.output);
    if (!seen_.finished()) note_early_end(printed.text());
    report = std::move(seen_);
  }

 private:
  void write_request(const Request& request) {
    lists_ = request.lists();
    json fields = fields_;
    fields["action"] = action_names.at(static_cast<std::size_t>(request.action));
    fields["may_wait_on_gpu"] = request.waiting == Request::Waiting::always;
    fields["cases"] = json::array();
    for (const Case* test : request.cases) fields["cases"].push_back(test->name);
    fields["in_given_order"] = request.shuffle_seed != 0;
    fields["stop_at_failure"] = request.stop_at_failure;
    fields["failures_left"] = request.failures_left;
    fields["worker"] = request.worker;
    fields["workers"] = request.workers;
    Fd::open(request_path_, O_WRONLY | O_CREAT | O_TRUNC)
        .write(fields.dump(-1, ' ', false, json::error_handler_t::replace));
  }

  void note_early_end(const std::string& captured_output) {
    if (lists_) seen_.listed.reset();
    if (!position_.current_case.empty()) {
      const std::string output = captured_output + seen_.output;
      seen_.framework_end = EndedInCase{
          {.name = position_.current_case, .output = output, .seconds = seconds_since(began_)}};
    } else if (seen_.results.empty() && seen_.ending.kind == Ending::Kind::exited) {
      seen_.framework_end = EndedInSetUp{
          seen_.ending.exited_with(usage_error_code) ? usage_error_in(seen_.output) : ""};
    } else {
      seen_.framework_end = EndedBetweenCases{};
    }
  }

  // A test may have overwritten the file. A line that is spoilt is skipped, so its case has no
  // result and does not pass.
  void read_line(const std::string& text) {
    try {
      take(json::parse(text));
    } catch (const json::exception&) {
      return;
    }
  }

  void take(const json& line) {
    const std::string event = line.value("event", "");
    if (event == "list") {
      take_list(line);
    } else if (event == "begin") {
      ++position_.cases_begun;
      position_.current_case = line.value("name", "");
      began_ = std::chrono::steady_clock::now();
    } else if (event == "result") {
      take_result(line);
    } else if (event == "warning" || event == "summary") {
      seen_.remarks.push_back({event == "warning" ? Remark::Kind::warning : Remark::Kind::summary,
                               line.at("text"), line.value("name", "")});
    } else if (event == "clash") {
      seen_.refusal = flag_clash(line.at("flag"));
    } else if (event == "refusal") {
      seen_.refusal = Diagnostic{line.at("problem"), line.at("remedy")};
    } else if (event == "end") {
      seen_.framework_end = Finished{};
      seen_.left_cases_out = line.value("stopped", false);
    } else {
      is_waiting_ |= event == "waiting";
      position_.has_terminal |= event == "has-terminal";
      seen_.was_quit |= event == "quit";
      seen_.wants_sum_up |= event == "wants-sum-up";
      seen_.may_have_used_gpu |= event == "may-poison";
      seen_.exit_code_is_foreign |= event == "exit-code-set";
    }
  }

  void take_list(const json& line) {
    seen_.list_was_filtered = line.value("filtered", false);
    auto& cases = seen_.listed.emplace();
    for (const json& test : line.at("cases")) {
      const std::string name = test.value("name", "");
      const bool is_benchmark = test.value("is_benchmark", false);
      cases.push_back({.name = name,
                       .labels = is_benchmark ? Strings{benchmark_label} : Strings{},
                       .id = name,
                       .group = test.value("group", ""),
                       .load_error = test.value("defect", "")});
    }
  }

  void take_result(const json& line) {
    position_.current_case.clear();
    CaseResult result{
        line.value("name", ""),     Outcome::failed,           line.value("message", ""), "",
        line.value("seconds", 0.0), line.value("began", true), line.value("final", false)};
    for (const Outcome outcome : {Outcome::passed, Outcome::skipped}) {
      if (line.value("outcome", "") == to_string(outcome)) result.outcome = outcome;
    }
    result.is_expected_failure = line.value("expected_failure", false);
    if (kept_bytes_ < most_output_kept) result.output = line.value("output", "");
    kept_bytes_ += result.output.size();
    result.details = {line.value("file", ""), line.value("line", 0U)};
    for (const json& property : line.value("properties", json::array()))
      result.details.properties.push_back({property.at(0), property.at(1)});
    for (const json& figure : line.value("figures", json::array())) {
      const bool is_time = figure.at("unit") == "s";
      result.details.figures.push_back({figure.at("name"), figure.at("unit"), figure.at("value"),
                                        figure.at("deviation"), figure.at("samples"),
                                        is_time ? Figure::Better::lower : Figure::Better::unknown,
                                        deviation_from_quartiles(figure.at("quartile_range"))});
    }
    seen_.results.push_back(std::move(result));
  }

  std::string request_path_;
  std::string fifo_path_;
  GrowingFile answers_;
  Strings captured_;  // The files that collect the output of the running case.
  json fields_;  // The part of the request that is the same for a list and for the run after it.
  Fd fifo_;
  bool lists_ = false;
  bool is_waiting_ = false;
  std::string line_;  // The unfinished last line of the answers.
  ProcessReport seen_;
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
};

}  // namespace

const Framework& pytest_framework() {
  static const Framework framework{
      "pytest", "pytest", start_session<PytestSession>, {}, &pytest_command_line()};
  return framework;
}

}  // namespace kpack
