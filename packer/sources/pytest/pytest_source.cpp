// The source for pytest suites. It also brings the Python that other tests' scripts and commands
// use. A --tests folder may have programs too, so this source takes no path for itself alone.
//
// The chosen interpreter runs kpack_survey, beside this file, to learn what the bundle must hold.
#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/vendor.hpp"
#include "host/requirements.hpp"
#include "host/test_command.hpp"
#include "options/options.hpp"
#include "process/spawn.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

using nlohmann::json;
using StringMap = std::map<std::string, std::string>;

// Says whether pytest reads a file with the name of `path` by default.
bool has_pytest_name(const std::string& path) {
  static const Strings names{"test_*.py", "*_test.py", "conftest.py", "pytest.ini"};
  return matches_any(names, name_of(path));
}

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

// The survey's input: the Python files, scripts and commands among the tests.
class SurveyJob {
 public:
  explicit SurveyJob(const Discovery& discovery)
      : discovery_(discovery), files_(discovery.preview) {
    const Options& options = discovery.options;
    fields_ = {{"embed", options.python != "host"},
               {"root", discovery.found.top},
               {"inputs", json::array()},
               {"commands", json::array()},
               {"data_files", json::array()},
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
    return fields_.dump(-1, ' ', false, json::error_handler_t::replace);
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

bool names_an_interpreter(const Options& options) {
  return !contains(Strings{"", "embed", "host"}, options.python);
}

std::optional<std::string> choose_python(const Options& options, const SurveyJob& job) {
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
  if (!job.own_python.empty()) return job.own_python;
  const auto python = find_program("python3", environment);
  return python ? python : find_program("python", environment);
}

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

// Runs the survey in a new `scratch` folder, and returns its answer, which kpack_survey/protocol.py
// describes. Returns null if no test needs Python.
json survey_python(const Discovery& discovery, std::optional<ScratchFolder>& scratch) {
  const Options& options = discovery.options;
  const Logger& warn = discovery.diagnostics.warn;
  const SurveyJob job(discovery);
  json answer = json::object();
  try {
    if (!job.is_empty()) {
      answer = run_survey(choose_python(options, job), job, discovery.own.python,
                          scratch.emplace().path());
    }
  } catch (const Error& error) {
    if (job.may_have_pytest || !options.python.empty()) throw;
    warn(sformat("{}; so scripts are left to the target's Python", error.what()));
  }
  if (!answer.value("problem", "").empty()) throw Error(answer.at("problem"), answer.at("remedy"));
  for (const auto& warning : answer.value("warnings", Strings{})) warn(warning);
  if (!answer.value("version", "").empty()) return answer;
  if (names_an_interpreter(options) || !options.python_packages.empty() ||
      !options.requirements.empty() || !options.host_modules.empty()) {
    warn("the flags for Python have no effect, as no test is known to use it");
  }
  return {};
}

class PytestSource : public TestSource {
 public:
  using TestSource::TestSource;

  [[nodiscard]] std::string runs_unbuilt(const std::string& folder) const override {
    return std::ranges::any_of(plain_files_below(folder), has_pytest_name) ? "pytest" : "";
  }

  void add_tests() override {
    std::optional<ScratchFolder> scratch;
    const json answer = survey_python(discovery_, scratch);
    if (answer.is_null()) return;
    Sources& found = discovery_.found;
    PythonFacts& python = found.python;
    python.is_hosts = discovery_.options.python == "host";
    answer.at("version").get_to(python.version);
    answer.at("oldest_for_carried").get_to(python.oldest_for_carried);
    answer.at("distributions").get_to(python.distributions);
    answer.at("host_modules").get_to(python.host_modules);
    answer.at("scripts_on_path").get_to(python.scripts_on_path);
    if (python.is_embedded() && !found.elf_files->is_for_here()) {
      throw Error(
          "the tests use Python, and this machine's cannot be packed for another CPU or root",
          "use the target's with --python host, or run kpack inside that root");
    }
    discovery_.cover(answer.at("root"));
    for (const auto& path : answer.at("local").get<Strings>())
      found.roots.push_back({Root::Kind::imported, path, path, {}, {path}, false, true});
    answer.at("passed_over").get_to(found.not_imported);
    if (python.is_embedded()) python.variables = {"PYTHON*", "PYTEST_*"};
    if (!answer.at("suites").empty()) python.root_name = name_of(found.top);
    // pytest names its files from this folder, so the folder must have its old path too.
    if (!answer.at("suites").empty() && found.top == answer.at("root").get<std::string>() &&
        !is_shared_folder(found.top))
      found.aliases.entries[found.top] = layout::root;

    add_files(answer, join_path(scratch->path(), "generated"));
    found.in_place = {{layout::interpreter, answer.at("executable")},
                      {layout::python_starter, "-mpytest"}};
    if (!python.is_hosts) take_over_commands(answer.at("executable"));
    for (const json& suite : answer.at("suites")) add_suite(suite, answer);
    for (const auto& script : answer.at("also_scripts").get<Strings>()) found.claimed.erase(script);
  }

 private:
  void add_files(const json& answer, const std::string& generated_path) {
    FileSet& files = discovery_.found.python_files;
    const Strings host_libraries = host_library_globs(discovery_.options);
    for (const auto& [entry, source] : answer.at("files").get<StringMap>())
      add_file(BundlePath(entry), source, host_libraries);
    const auto generated = std::make_shared<const MappedFile>(Fd::open(generated_path));
    for (const auto& file : answer.at("generated").items()) {
      const std::string& entry = file.key();
      const auto bytes = generated->bytes().substr(file.value().at(0), file.value().at(1));
      const bool is_script = parent_of(entry) == parent_of(layout::interpreter);
      files.add_generated(BundlePath(entry), {.bytes = bytes, .owner = generated},
                          is_script ? 0755 : 0644);
      if (is_script) discovery_.found.python.scripts.push_back(entry);
    }
    for (const auto& [entry, target] : answer.at("links").get<StringMap>())
      files.add_link(BundlePath(entry), relative_path(target, parent_of(entry)), {Reason::python});
  }

  void add_file(const BundlePath& entry, const std::string& source, const Strings& host_libraries) {
    FileSet& files = discovery_.found.python_files;
    const bool is_per_run = layout::is_per_run(entry);
    FileInfo file = is_per_run || has_library_name(source)
                        ? examine_file(real_path(source), false, *discovery_.found.elf_files)
                        : FileInfo{};
    if (is_per_run || file.kind != EntryKind::library) {
      files.add_file(entry, source, is_per_run ? file.kind : EntryKind::data, {Reason::python});
      if (is_per_run && file.kind == EntryKind::program) files.info[entry] = std::move(file);
      return;
    }
    const std::string& name = file.elf->soname;
    if (is_driver_library(name) || matches_any(host_libraries, name_of(entry)) ||
        (discovery_.options.flavour == "lean" && toolkit_library(name) != nullptr))
      return;
    const BundlePath place = files.add_system_file(source, EntryKind::library, {Reason::python});
    if (place != entry)
      files.add_link(entry, relative_path(place, parent_of(entry)), {Reason::python});
    file.folder = real_path(parent_of(source));
    files.info[place] = std::move(file);
  }

  // Makes every declared test that names a Python use the packed interpreter.
  void take_over_commands(const std::string& executable) {
    Sources& found = discovery_.found;
    const std::string script = join_path(parent_of(layout::interpreter), "pytest");
    found.in_place[script] = join_path(parent_of(executable), "pytest");
    for (TestSpec& test : found.tests) {
      if (name_of(test.program) == "pytest" && found.python_files.find(script) != nullptr)
        found.aliases.entries[test.program] = script;
      Strings texts = test.suite.setup.texts();
      texts.push_back(test.program);
      for (const auto& text : texts) {
        if (text.starts_with('/') && has_python_name(text) && is_file(text))
          found.aliases.entries[text] = layout::interpreter;
      }
      for (auto& word : test.suite.setup.arguments) {
        if (word == "python3" || word == "python") word = argument_for_entry(layout::interpreter);
      }
    }
  }

  void add_suite(const json& described, const json& answer) {
    Sources& found = discovery_.found;
    const std::string path = described.at("path");
    const BundlePath entry = found.entry_of(path);
    TestSpec test{.program = answer.at("executable"), .scripts_folder = entry};
    Suite& suite = test.suite;
    suite.id = path == found.top ? "pytest" : layout::inner_path(entry);
    suite.path = found.python.is_hosts ? "" : layout::interpreter;
    suite.framework = pytest_framework().name;
    for (const VendorPacking& vendor : vendor_packings()) {
      const auto needs_gpu = [&](const auto& name) {
        return contains(vendor.python_modules, name);
      };
      if (std::ranges::any_of(discovery_.found.python.host_modules, needs_gpu))
        suite.gpu.platforms.push_back(vendor.platform);
    }
    SuiteSetup& setup = suite.setup;
    setup = {.arguments = described.at("arguments"),
             .folder = described.at("folder"),
             .test_files = described.at("test_files")};
    setup.arguments.insert(setup.arguments.begin(), argument_for_entry(layout::python_starter));
    found.claimed.insert(entry);
    for (const auto& file : setup.test_files) found.claimed.insert(join_path(layout::root, file));
    found.tests.push_back(std::move(test));
  }
};

}  // namespace

std::unique_ptr<TestSource> pytest_source(Discovery& discovery) {
  return std::make_unique<PytestSource>(discovery);
}

}  // namespace kpack
