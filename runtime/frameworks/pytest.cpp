// pytest, through our plugin in launcher/python. That reads a request from one file, and adds a
// line of JSON to another for its list, and for the start and the end of each case. A case's name
// is its node id, from KPACK_ROOT. A file that cannot be collected, or is skipped whole, is a case.
#include <chrono>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/growing_file.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr int usage_error_code = 4;

// pytest gives that code for a conftest.py that it cannot import, too.
std::string refusal_in(const std::string& output) {
  constexpr std::string_view mark = ": error: ";
  const auto at = output.find(mark, output.find("ERROR: usage: "));
  const bool has_usage = contains(output, "ERROR: usage: ") && at != std::string::npos;
  const auto start = at + mark.size();
  return has_usage ? output.substr(start, output.find('\n', start) - start) : "";
}

// Cases that are made from a set would otherwise have other ids in each process.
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
        answers_(scratch + ".answers"),
        captured_{scratch + ".stdout", scratch + ".stderr"},
        lists_(request.action == Request::Action::list) {
    json fields;
    fields["answers"] = answers_.path();
    fields["captured"] = captured_;
    fix_hash_seed(command.environment, fields);
    fields["list"] = lists_;
    fields["cases"] = json::array();
    for (const Case* test : request.cases) fields["cases"].push_back(test->name);
    fields["in_given_order"] = request.shuffle_seed != 0;
    fields["stop_at_failure"] = request.stop_at_failure;
    fields["failures_left"] = request.failures_left;
    fields["worker"] = request.worker;
    fields["workers"] = request.workers;
    Fd::open(request_path_, O_WRONLY | O_CREAT | O_EXCL)
        .write(fields.dump(-1, ' ', false, json::error_handler_t::replace));
    command.environment.set("KPACK_PYTEST_REQUEST", request_path_);
    command.arguments.insert(command.arguments.end(), request.arguments.begin(),
                             request.arguments.end());
  }

  void read(std::string_view output) override { output_.add(output); }
  [[nodiscard]] Position position() const override { return position_; }

  std::string look() override {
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

  void finish(ProcessReport& findings) override {
    Excerpt printed;
    for (const auto& path : captured_) {
      if (!position_.current_case.empty())
        GrowingFile(path).read([&](std::string_view bytes) { printed.add(bytes); });
      remove_tree(path);
    }
    remove_tree(request_path_);
    remove_tree(answers_.path());
    found_.ending = findings.ending;
    found_.seconds = findings.seconds;
    found_.wrapped |= findings.wrapped;
    found_.output = output_.text();
    if (lists_ && !found_.complete) found_.listed.reset();
    if (found_.ending.exited_with(usage_error_code)) found_.refusal = refusal_in(found_.output);
    if (!position_.current_case.empty()) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
      found_.running = {.name = position_.current_case,
                        .output = printed.text() + found_.output,
                        .seconds = elapsed.count()};
    } else if (found_.results.empty() && found_.ending.kind == Ending::Kind::exited) {
      found_.place = ProcessReport::Place::set_up;
    }
    findings = std::move(found_);
  }

 private:
  // A test may have written over the file. A case whose result is lost so does not pass.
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
      position_ = {position_.cases_begun + 1, line.value("name", "")};
      began_ = std::chrono::steady_clock::now();
    } else if (event == "result") {
      take_result(line);
    } else if (event == "may-poison") {
      found_.may_be_poisoned = true;
    } else if (event == "exit-code-set") {
      found_.wrapped = true;
    } else if (event == "end") {
      found_.complete = true;
      found_.stopped_short = line.value("stopped", false);
    }
  }

  void take_list(const json& line) {
    found_.filtered = line.value("filtered", false);
    auto& cases = found_.listed.emplace();
    for (const json& test : line.at("cases")) {
      const std::string name = test.value("name", "");
      cases.push_back({.name = name,
                       .id = name,
                       .group = test.value("group", ""),
                       .defect = test.value("defect", "")});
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
    if (kept_bytes_ < most_output_kept) result.output = line.value("output", "");
    kept_bytes_ += result.output.size();
    found_.results.push_back(std::move(result));
  }

  std::string request_path_;
  GrowingFile answers_;
  Strings captured_;  // What the case that is running has printed.
  bool lists_;
  std::string line_;  // So far.
  Excerpt output_;
  ProcessReport found_{.may_be_poisoned = false};
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
};

}  // namespace

const Framework& pytest_framework() {
  static const Framework framework{"pytest", "pytest", {}, true, start_session<PytestSession>};
  return framework;
}

}  // namespace kpack
