#include "sources/pytest/survey.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/vendor.hpp"
#include "host/requirements.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

using nlohmann::json;

// Whether pytest's settings may give its files other names than the usual.
bool has_own_file_names(const std::string& path) {
  for (std::string folder = path; folder.size() > 1; folder = parent_of(folder)) {
    for (const char* name :
         {"pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}) {
      if (contains(try_read_file(join_path(folder, name)).value_or(""), "python_files"))
        return true;
    }
  }
  return false;
}

bool names_an_interpreter(const Options& options) {
  return !contains(Strings{"", "embed", "host"}, options.python);
}

// The survey's input: the Python files, scripts and commands among the tests.
class SurveyJob {
 public:
  explicit SurveyJob(const Discovery& discovery)
      : discovery_(discovery), files_(discovery.preview) {
    const Options& options = discovery.options;
    fields_ = {{"embed", options.python != "host"},
               {"imports_only", options.python_imports_only},
               {"excludes", options.excludes},
               {"root", discovery.found.top},
               {"inputs", json::array()},
               {"commands", json::array()},
               {"data_files", json::array()},
               {"built_packages", discovery.built_packages},
               {"packages", options.python_packages},
               {"requirement_files", options.requirements},
               {"host_modules", options.host_modules}};
    for (const VendorPacking& vendor : vendor_packings()) {
      fields_["wheel_users"][find_vendor(vendor.platform)->toolkit.wheel_package] =
          vendor.wheel_users;
    }
    add_files();
    if (options.python == "host") return;
    for (const TestSpec& test : discovery.found.tests) add_test(test);
    for (const auto& [entry, file] : files_.info) {
      if (!file.is_python_script()) continue;
      const Item& item = *files_.find(entry);
      const bool among_tests = item.entry.reason == Reason::tests;
      const std::string path = among_tests ? discovery.location_of(entry) : item.source.path;
      add_command({path}, parent_of(path), {}, among_tests && has_test_name(entry));
      if (!may_have_pytest) suggest_python(interpreter_name(file.interpreter));
    }
  }

  [[nodiscard]] bool is_empty() const { return !may_have_pytest && fields_["commands"].empty(); }
  [[nodiscard]] std::string text() const {
    json fields = fields_;
    fields["is_from_path"] = !names_an_interpreter(discovery_.options) && own_python.empty();
    return fields.dump(-1, ' ', false, json::error_handler_t::replace);
  }

  bool may_have_pytest = false;
  std::string own_python;  // The interpreter that the tests name, if any.

 private:
  void add_files() {
    std::string last;
    for (const Root& root : discovery_.found.roots) {
      const BundlePath place = discovery_.found.place_of(root);
      if (root.kind != Root::Kind::tests || (!last.empty() && is_within(place, last))) continue;
      last = place;
      Strings files;
      bool has_runnable = false;
      const auto& items = files_.items();
      for (auto at = items.lower_bound(last); at != items.end() && at->first.starts_with(last);
           ++at) {
        if (!is_within(at->first, last)) continue;
        may_have_pytest |= has_pytest_name(at->first);
        has_runnable |= files_.info.contains(at->first) && files_.info.at(at->first).can_run();
        if (at->first.ends_with(".py") && is_file(discovery_.location_of(at->first)))
          files.push_back(discovery_.location_of(at->first));
      }
      may_have_pytest |=
          !files.empty() && (!has_runnable || has_own_file_names(discovery_.location_of(last)));
      fields_["inputs"].push_back({{"path", discovery_.location_of(last)}, {"files", files}});
    }
    for (const auto& [entry, item] : files_.items()) {
      if (item.entry.reason == Reason::data && item.entry.is_file() && entry.ends_with(".py"))
        fields_["data_files"].push_back(item.source.path);
    }
  }

  bool is_python_script(const std::string& program) {
    const auto [known, is_new] = is_script_.try_emplace(program);
    if (is_new) {
      known->second =
          examine_file(real_path(program), false, *discovery_.found.elf_files).is_python_script();
    }
    return known->second;
  }

  void add_test(const TestSpec& test) {
    const SuiteSetup& setup = test.suite.setup;
    Strings words{test.program};
    words.insert(words.end(), setup.arguments.begin(), setup.arguments.end());
    const auto python = std::ranges::find_if(words, has_python_name);
    const bool is_script = is_file(test.program) &&
                           !discovery_.found.aliases.entries.contains(test.program) &&
                           is_python_script(test.program);
    if (setup.disabled ||
        (python == words.end() && !is_script && name_of(test.program) != "pytest"))
      return;
    if (python != words.end()) suggest_python(*python);
    if (name_of(test.program) == "pytest")
      suggest_python(join_path(parent_of(test.program), "python3"));
    Strings search;
    for (const auto& text : setup.texts()) {
      if (!text.starts_with("PYTHONPATH=")) continue;
      for (const auto& folder : split(text.substr(text.find('=') + 1), ":")) {
        if (folder.starts_with('/')) search.push_back(normal_path(folder));
      }
    }
    add_command(words, setup.folder, search, false);
  }

  void add_command(const Strings& words, const std::string& folder, const Strings& search,
                   bool is_suite) {
    fields_["commands"].push_back(
        {{"words", words}, {"folder", folder}, {"search", search}, {"is_suite", is_suite}});
  }

  void suggest_python(const std::string& python) {
    if (own_python.empty() && python.starts_with('/') && is_file(python)) own_python = python;
  }

  const Discovery& discovery_;
  const FileSet& files_;
  std::map<std::string, bool> is_script_;
  json fields_;
};

json run_survey(const std::optional<std::string>& python, const SurveyJob& job,
                std::string_view archive, const std::string& folder) {
  if (!python)
    throw Error("the tests need Python, and no python3 is on PATH", "name one with --python PATH");
  const std::string zip = join_path(folder, "survey.zip");
  Fd::open(zip, O_WRONLY | O_CREAT).write(archive);
  Fd::open(join_path(folder, "job.json"), O_WRONLY | O_CREAT).write(job.text());
  Command command{{*python, "-B", zip, folder}, Environment::inherited(), absolute_path("")};
  command.environment.set("PYTHONHASHSEED", "0");  // For the same bytecode each time.
  const auto [ending, output] = run_captured(command, 0);
  const auto answer =
      ending.exited_with(0) ? try_read_file(join_path(folder, "answer.json")) : std::nullopt;
  if (answer) return json::parse(*answer);
  throw Error(sformat("cannot use {}: {}", *python,
                      trim(output).empty() ? "it " + ending.describe() : std::string(trim(output))),
              "name another Python with --python PATH");
}

}  // namespace

std::optional<std::string> choose_python(const Options& options, const std::string& suggested) {
  const Environment environment = Environment::inherited();
  if (names_an_interpreter(options)) {
    const std::string& typed = options.python;
    if (auto path =
            find_program(is_folder(typed) ? join_path(typed, "bin/python3") : typed, environment))
      return path;
    throw Error(
        sformat("--python {} {}", typed, is_folder(typed) ? "has no bin/python3" : "was not found"),
        "give embed, host, an interpreter, or the folder of an environment");
  }
  if (!suggested.empty()) return suggested;
  const auto python = find_program("python3", environment);
  return python ? python : find_program("python", environment);
}

bool has_pytest_name(const std::string& path) {
  static const Strings names{"test_*.py", "*_test.py", "conftest.py", "pytest.ini"};
  return matches_any(names, name_of(path));
}

json survey_python(const Discovery& discovery, std::shared_ptr<ScratchFolder>& scratch) {
  const Options& options = discovery.options;
  const Logger& warn = discovery.diagnostics.warn;
  const SurveyJob job(discovery);
  json answer = json::object();
  try {
    if (!job.is_empty()) {
      scratch = std::make_shared<ScratchFolder>();
      answer = run_survey(choose_python(options, job.own_python), job, discovery.own.python,
                          scratch->path());
    }
  } catch (const Error& error) {
    if (job.may_have_pytest || !options.python.empty()) throw;
    warn(sformat("{}; so scripts are left to the target's Python", error.what()));
  }
  if (!answer.value("problem", "").empty()) throw Error(answer.at("problem"), answer.at("remedy"));
  for (const auto& warning : answer.value("warnings", Strings{})) warn(warning);
  if (!answer.value("version", "").empty()) return answer;
  if (names_an_interpreter(options) || !options.python_packages.empty() ||
      !options.requirements.empty() || !options.host_modules.empty() ||
      options.python_imports_only) {
    warn("the flags for Python have no effect, as no test is known to use it");
  }
  return {};
}

}  // namespace kpack
