// The adapter for pytest, which works with the plugin in launcher/python.
//
// The plugin reads a request from one file. It appends a line of JSON to another file for its list,
// and for the start and the end of each case. A case's name is its node id, relative to KPACK_ROOT.
// A file that cannot be collected, or that is skipped whole, counts as one case.
#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/manifest.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/process_output.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr int usage_error_code = 4;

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
        answers_(scratch + ".answers"),
        captured_{scratch + ".stdout", scratch + ".stderr"},
        lists_(request.lists()) {
    json fields{{"answers", answers_.path()}, {"captured", captured_}, {"list", lists_}};
    fields["cases"] = json::array();
    for (const Vendor& vendor : vendors()) {
      for (const auto& mark : vendor.driver.mappings) fields["gpu_mappings"].push_back(mark);
    }
    fix_hash_seed(command.environment, fields);
    for (const Case* test : request.cases) fields["cases"].push_back(test->name);
    fields["in_given_order"] = request.shuffle_seed != 0;
    fields["stop_at_failure"] = request.stop_at_failure;
    fields["failures_left"] = request.failures_left;
    fields["worker"] = request.worker;
    fields["workers"] = request.workers;
    Fd::open(request_path_, O_WRONLY | O_CREAT | O_EXCL)
        .write(fields.dump(-1, ' ', false, json::error_handler_t::replace));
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

  void finish(ProcessReport& report) override {
    Excerpt printed;
    for (const auto& path : captured_) {
      if (!position_.current_case.empty())
        GrowingFile(path).read([&](std::string_view bytes) { printed.add(bytes); });
      remove_tree(path);
    }
    remove_tree(request_path_);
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
      position_ = {position_.cases_begun + 1, line.value("name", "")};
      began_ = std::chrono::steady_clock::now();
    } else if (event == "result") {
      take_result(line);
    } else if (event == "may-poison") {
      seen_.may_have_used_gpu = true;
    } else if (event == "exit-code-set") {
      seen_.exit_code_is_foreign = true;
    } else if (event == "end") {
      seen_.framework_end = Finished{};
      seen_.left_cases_out = line.value("stopped", false);
    }
  }

  void take_list(const json& line) {
    seen_.list_was_filtered = line.value("filtered", false);
    auto& cases = seen_.listed.emplace();
    for (const json& test : line.at("cases")) {
      const std::string name = test.value("name", "");
      cases.push_back({.name = name,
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
    if (kept_bytes_ < most_output_kept) result.output = line.value("output", "");
    kept_bytes_ += result.output.size();
    result.details = {line.value("file", ""), line.value("line", 0U)};
    for (const json& property : line.value("properties", json::array()))
      result.details.properties.push_back({property.at(0), property.at(1)});
    seen_.results.push_back(std::move(result));
  }

  std::string request_path_;
  GrowingFile answers_;
  Strings captured_;  // The files that collect the output of the running case.
  bool lists_;
  std::string line_;  // The unfinished last line of the answers.
  ProcessReport seen_;
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
};

// The hooks below make the bundle's command line work as pytest's does.

std::string file_of(const std::string& id) {
  return normal_path(id.substr(0, id.find("::")));
}

bool leads_to_test_file(const std::string& id, const Manifest& manifest) {
  const std::string path = file_of(id);
  return std::ranges::any_of(manifest.suites, [&](const Suite& suite) {
    return std::ranges::any_of(suite.setup.test_files,
                               [&](const auto& file) { return is_within(file, path); });
  });
}

bool leads_to_tests(const std::string& id, const Manifest& manifest) {
  const std::string path = file_of(id);
  const auto is_below = [&](const Suite& suite) { return is_within(suite.id, path); };
  return leads_to_test_file(id, manifest) || std::ranges::any_of(manifest.suites, is_below);
}

// A node id may be typed relative to its suite's folder, or to the parent of KPACK_ROOT. Returns
// such an id relative to KPACK_ROOT, and any other id unchanged.
std::string id_from_root(const std::string& typed, const Manifest& manifest) {
  if (leads_to_tests(typed, manifest)) return typed;
  const std::string id = typed.starts_with("./") ? typed.substr(2) : typed;
  const std::string& top = manifest.python.root_name;
  if (!top.empty() && id.starts_with(top + "/")) return id.substr(top.size() + 1);
  for (const Suite& suite : manifest.suites) {
    if (suite.framework != pytest_framework().name || suite.id == suite.framework) continue;
    std::string below = join_path(suite.id, id);
    const bool may_be_a_file =
        contains(name_of(id.substr(0, id.find("::"))), ".") && !is_within(id, suite.id);
    if (leads_to_test_file(below, manifest) || (may_be_a_file && manifest.suites.size() == 1))
      return below;
  }
  return typed;
}

// True for "." and, if that folder became KPACK_ROOT, for "tests/".
bool names_everything(const std::string& typed, const Manifest& manifest) {
  const std::string& top = manifest.python.root_name;
  const std::string path = normal_path(typed);
  return !top.empty() && !typed.empty() && (path == top || path.empty() || path == ".") &&
         !leads_to_tests(top, manifest);
}

void resolve_ids(Strings& selected, Strings& deselected, const Manifest& manifest) {
  if (std::ranges::any_of(selected, [&](const auto& id) { return names_everything(id, manifest); }))
    selected.clear();
  for (Strings* ids : {&selected, &deselected}) {
    for (auto& id : *ids) id = id_from_root(id, manifest);
  }
}

// A conftest.py may add flags, so which flags take a value is unknown. The next word is taken as
// the value unless it is a flag or names tests.
Strings read_flag(const std::string& flag, const std::optional<std::string>& next,
                  const Manifest& manifest) {
  if (matches_any({"--fixtures*", "--funcargs", "--markers", "--setup-plan", "--setup-only",
                   "--cache-show*", "--version", "-V"},
                  flag)) {
    throw usage_error(sformat("pytest would run no test with {}", flag),
                      sformat("for a packed Python, use --exec python -m pytest {}", flag));
  }
  const bool has_value = flag.starts_with("--") ? contains(flag, "=") : flag.size() > 2;
  if (has_value || !next || next->starts_with('-')) return {flag};
  const bool names_tests =
      !next->empty() && (names_everything(*next, manifest) || leads_to_tests(*next, manifest) ||
                         leads_to_test_file(id_from_root(*next, manifest), manifest));
  return names_tests && flag != "--ignore" ? Strings{flag} : Strings{flag, *next};
}

// The suite's own labels apply to each of its cases, but pytest does not know them. So each such
// label in `expression` is replaced by a term that is always true.
std::string with_labels_true(const std::string& expression, const Suite& suite) {
  std::string result;
  for (std::size_t at = 0; at < expression.size();) {
    const std::size_t end =
        std::max(at + 1, std::min(expression.find_first_of("() \t", at), expression.size()));
    const std::string word = expression.substr(at, end - at);
    result +=
        word == suite.framework || contains(suite.setup.labels, word) ? "(not kpack_false)" : word;
    at = end;
  }
  return result;
}

void forward_options(const ForwardedOptions& options, const Suite& suite, const Manifest& manifest,
                     const std::string& root, Command& command) {
  if (options.verbosity > 0) add_arguments(command, {"-v"});
  if (options.show_output) add_arguments(command, {"-s"});
  // pytest must see -k and -m: they replace the values in addopts, and a conftest.py may read them.
  if (!options.keywords.empty()) add_arguments(command, {"-k", options.keywords});
  if (!options.labels.empty())
    add_arguments(command, {"-m", with_labels_true(options.labels, suite)});
  constexpr std::string_view ignore = "--ignore=";
  for (auto next = options.flags.begin(); next != options.flags.end();) {
    std::string word = *next++;
    if (word == "--ignore" && next != options.flags.end()) word += "=" + *next++;
    if (word.starts_with(ignore))
      word = "--ignore=" + join_path(root, id_from_root(word.substr(ignore.size()), manifest));
    add_arguments(command, {word});
  }
  // The plugin collects only the files that the ids name, or all files if this list is empty.
  // Importing the other files would take time, and might crash.
  Strings paths;
  for (const auto& id : options.ids) paths.push_back(file_of(id));
  command.environment.set("KPACK_PYTEST_PATHS", contains(paths, suite.id) ? "" : join(paths, "\n"));
}

}  // namespace

const Framework& pytest_framework() {
  static const CommandLineHooks hooks{".py", read_flag, resolve_ids, forward_options};
  static const Framework framework{"pytest", "pytest", start_session<PytestSession>, {}, &hooks};
  return framework;
}

}  // namespace kpack
