// The source for pytest suites. It also brings the Python that other tests' scripts and commands
// use. A --tests folder may have programs too, so this source takes no path for itself alone.
#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "host/test_command.hpp"
#include "options/values.hpp"
#include "sources/pytest/survey.hpp"

namespace kpack {
namespace {

class PytestSource : public TestSource {
 public:
  using TestSource::TestSource;

  [[nodiscard]] std::string runs_unbuilt(const std::string& folder) const override {
    return std::ranges::any_of(plain_files_below(folder), has_pytest_name) ? "pytest" : "";
  }

  void add_tests() override {
    const auto survey = survey_python(discovery_);
    if (!survey) return;
    Sources& found = discovery_.found;
    if (survey->facts.is_embedded() && !found.elf_files->is_for_here()) {
      throw Error(
          "the tests use Python, and this machine's cannot be packed for another CPU or root",
          "use the target's with --python host, or run kpack inside that root");
    }
    std::ranges::for_each(survey->warnings, discovery_.diagnostics.warn);
    discovery_.cover(survey->root);
    for (const auto& path : survey->local)
      found.roots.push_back({Root::Kind::imported, path, path});
    found.not_imported = survey->passed_over;
    found.python = survey->facts;
    if (found.python.is_embedded()) found.python.variables = {"PYTHON*", "PYTEST_*"};
    if (!survey->suites.empty()) found.python.root_name = name_of(found.top);

    add_files(*survey);
    if (!survey->facts.is_hosts) take_over_commands(*survey);
    add_suites(*survey);
  }

 private:
  void add_files(const PythonSurvey& survey) {
    FileSet& files = discovery_.found.python_files;
    const Strings host_libraries = host_library_globs(discovery_.options);
    for (const auto& [entry, source] : survey.files)
      add_file(BundlePath(entry), source, host_libraries);
    for (const auto& [entry, bytes] : survey.generated) {
      const bool is_script = parent_of(entry) == parent_of(layout::interpreter);
      files.add_generated(BundlePath(entry), {.bytes = bytes, .owner = survey.generated_bytes},
                          is_script ? 0755 : 0644);
      if (is_script) discovery_.found.python.scripts.push_back(entry);
    }
    for (const auto& [entry, target] : survey.links)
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

  // Whichever Python a declared test names, it gets the packed one.
  void take_over_commands(const PythonSurvey& survey) {
    Sources& found = discovery_.found;
    const std::string script = join_path(parent_of(layout::interpreter), "pytest");
    found.in_place = {{layout::interpreter, survey.executable},
                      {layout::python_starter, "-mpytest"},
                      {script, join_path(parent_of(survey.executable), "pytest")}};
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

  void add_suites(const PythonSurvey& survey) {
    Sources& found = discovery_.found;
    for (const auto& [path, setup] : survey.suites) {
      const BundlePath entry = found.entry_of(path);
      TestSpec test{.suite = {.id = path == found.top ? "pytest" : layout::inner_path(entry),
                              .path = survey.facts.is_hosts ? "" : layout::interpreter,
                              .framework = std::string(pytest_framework().name),
                              .gpu = {.platforms = survey.platforms},
                              .setup = setup},
                    .program = survey.executable,
                    .scripts_folder = entry};
      Strings& arguments = test.suite.setup.arguments;
      arguments.insert(arguments.begin(), argument_for_entry(layout::python_starter));
      found.tests.push_back(std::move(test));
      found.claimed.insert(entry);
      for (const auto& file : setup.test_files) found.claimed.insert(join_path(layout::root, file));
    }
    for (const auto& script : survey.also_scripts) found.claimed.erase(script);
  }
};

}  // namespace

std::unique_ptr<TestSource> pytest_source(Discovery& discovery) {
  return std::make_unique<PytestSource>(discovery);
}

}  // namespace kpack
