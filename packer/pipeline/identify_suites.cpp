#include "pipeline/identify_suites.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "files/tools.hpp"
#include "host/requirements.hpp"

namespace kpack {
namespace {

// A file that may be able to run, or a link to one.
struct Candidate {
  std::string path;
  std::string file;  // The entry that the path leads to.
  const FileInfo* info = nullptr;
  const Framework* framework = nullptr;
};

// A program may be a mere shell, whose main() and cases are in a library.
const Framework* framework_of_program(const Candidate& program, const Libraries& libraries,
                                      const ElfFiles& elf_files) {
  const auto set = libraries.programs.find(program.file);
  const FileInfo& info = *program.info;
  if (info.framework != nullptr || set == libraries.programs.end() || !info.elf->imports_main)
    return info.framework;
  const Framework* of_benchmarks = nullptr;  // Tests may link such a library and never use it.
  for (const Binding& binding : libraries.sets[set->second].bindings) {
    if (!contains(info.elf->needed, binding.name)) continue;
    const Framework* framework =
        framework_of(elf_files.read(libraries.files.follow(binding.path)->source.path));
    if (framework != nullptr && !framework->is_benchmark) return framework;
    if (framework != nullptr) of_benchmarks = framework;
  }
  return of_benchmarks;
}

// A script that was plainly meant to run throws. The rest may be data, and only warn.
Strings report_obstacles(const std::vector<Candidate>& here) {
  Strings obstacles;
  for (const Candidate& candidate : here) {
    if (candidate.info->obstacle.empty() || !has_test_name(candidate.path)) continue;
    if (candidate.info->is_broken_script) {
      throw Error(sformat("the test {} cannot be run", layout::inner_path(candidate.path)),
                  candidate.info->obstacle);
    }
    // test_input.txt is data, whatever its mode.
    const std::string name = name_of(candidate.path);
    if (contains(name, ".") &&
        !matches_any({"*.sh", "*.bash", "*.py", "*.pl", "*.out", "*.exe"}, name)) {
      continue;
    }
    obstacles.push_back(sformat("{} is named like a test, but will not run as one: {}",
                                layout::inner_path(candidate.path), candidate.info->obstacle));
  }
  return obstacles;
}

// Chooses the tests among the executables of the --tests paths.
class SuiteDetector {
 public:
  SuiteDetector(const Sources& sources, const Libraries& libraries)
      : sources_(sources), files_(libraries.files) {
    for (const TestSpec& test : sources.tests) {
      const std::string& path = test.suite.path;
      const FileInfo* info = test.is_candidate ? files_.info_of(path) : nullptr;
      if (info == nullptr) continue;
      Candidate& candidate = candidates_[path] = {path, files_.follow(path)->entry.path, info};
      candidate.framework = framework_of_program(candidate, libraries, *sources.elf_files);
    }
  }

  void choose_named(const Root& root) {
    const BundlePath place = sources_.place_of(root);
    if (sources_.claimed.contains(place)) return;
    const FileInfo* info = files_.info_of(place);
    if (info == nullptr || !info->can_run() || !candidates_.contains(place)) {
      throw Error(
          sformat("{} is not a program or a script that can be run", root.path),
          info != nullptr && !info->obstacle.empty()
              ? info->obstacle
              : "build the tests and name what was built; other files go with --data or --lib");
    }
    chosen.insert(*candidates_.find(place));
  }

  void choose_in_folder(const Root& root, const Logger& warn) {
    const BundlePath place = sources_.place_of(root);
    std::vector<Candidate> here;
    for (const auto& [path, candidate] : candidates_) {
      if (is_within(path, place)) here.push_back(candidate);
    }
    const auto choose_where = [&](const auto& wanted) {
      for (const Candidate& candidate : here) {
        if (candidate.info->can_run() && wanted(candidate) && !is_repeat(candidate))
          chosen[candidate.path] = candidate;
      }
      return std::ranges::any_of(here, [&](const Candidate& candidate) {
        return chosen.contains(candidate.path) || chosen.contains(candidate.file);
      });
    };
    const auto is_test = [&](const Candidate& candidate) {
      return root.has_only_tests || candidate.framework != nullptr || has_test_name(candidate.path);
    };
    const Strings obstacles = report_obstacles(here);
    std::ranges::for_each(obstacles, warn);
    if (choose_where(is_test) || std::ranges::any_of(sources_.claimed, [&](const auto& path) {
          return is_within(place, path);
        }))
      return;
    // Where the tests are there but cannot run, their helpers must not pass in their place.
    if (obstacles.empty() && choose_where([](const Candidate& /*any*/) { return true; })) return;
    throw Error(
        sformat("found no tests in {}: {}", root.path,
                obstacles.empty() ? "it holds no executable program or script" : obstacles.front()),
        "build the tests first and name the folder that they are built into; "
        "a folder of data goes with --data");
  }

  std::map<std::string, Candidate> chosen;

 private:
  // A link to another test would only run it twice. But a plain program may do something else
  // under each name.
  [[nodiscard]] bool is_repeat(const Candidate& candidate) const {
    return candidate.path != candidate.file &&
           files_.find(candidate.file)->entry.reason == Reason::tests &&
           (candidate.framework != nullptr || name_of(candidate.path) == name_of(candidate.file));
  }

  const Sources& sources_;
  const FileSet& files_;
  std::map<std::string, Candidate> candidates_;
};

// Throws unless the packed program of a declared test can run.
void check_declared(const TestSpec& test, const Sources& sources, const FileSet& files) {
  const Suite& suite = test.suite;
  const FileInfo* info = files.info_of(suite.path);
  if (suite.path.empty() || suite.setup.disabled || is_within(suite.path, layout::python) ||
      (info != nullptr && (info->can_run() || info->is_bundle)))
    return;
  const bool is_packed = files.follow(suite.path) != nullptr;
  if (const Cpu* cpu = is_packed ? cpu_of_program(test.program) : nullptr) {
    throw Error(sformat("the tests are for more than one CPU: {} is for {}, and others are for {}",
                        suite.id, cpu->name, sources.elf_files->cpu().name),
                "a bundle is for one CPU, so give --tests the folders of one kind");
  }
  throw Error(sformat("the test {} runs {}, which {}", suite.id, shown_path(test.program),
                      is_packed ? "is no program that a bundle can run" : "was left out"),
              info != nullptr && !info->obstacle.empty() ? info->obstacle
                                                         : "see --exclude, or build it again");
}

// A test that a build system runs as a plain program may be a benchmark all the same.
void note_benchmark(const Libraries& libraries, const ElfFiles& elf_files, Suite& suite) {
  const FileInfo* info = libraries.files.info_of(suite.path);
  if (info == nullptr || info->elf == nullptr) return;
  const Candidate program{suite.path, libraries.files.follow(suite.path)->entry.path, info};
  const Framework* framework = framework_of_program(program, libraries, elf_files);
  if (framework == nullptr || !framework->is_benchmark || suite.framework == framework->name)
    return;
  if (!contains(suite.setup.labels, benchmark_label))
    suite.setup.labels.emplace_back(benchmark_label);
  if (suite.framework == plain_framework().name && framework->name == "google-benchmark") {
    suite.setup.labels.push_back(suite.framework);  // -m plain still selects the test.
    suite.framework = "google-benchmark-whole";
  }
}

std::vector<TestSpec> choose_tests(const Sources& sources, const Libraries& libraries,
                                   const Logger& warn) {
  SuiteDetector detector(sources, libraries);
  for (const Root& root : sources.roots) {
    if (root.kind == Root::Kind::tests && !is_folder(root.path)) detector.choose_named(root);
  }
  for (const Root& root : sources.roots) {
    if (root.kind == Root::Kind::tests && is_folder(root.path))
      detector.choose_in_folder(root, warn);
  }
  std::vector<TestSpec> tests;
  for (const TestSpec& test : sources.tests) {
    const auto chosen = detector.chosen.find(test.suite.path);
    if (test.is_outside_part || (test.is_candidate && chosen == detector.chosen.end())) continue;
    Suite& suite = tests.emplace_back(test).suite;
    if (test.is_candidate) {
      suite.framework =
          (chosen->second.framework != nullptr ? *chosen->second.framework : plain_framework())
              .name;
    } else {
      check_declared(test, sources, libraries.files);
      note_benchmark(libraries, *sources.elf_files, suite);
    }
    if (const FileInfo* info = libraries.files.info_of(suite.path)) {
      suite.interpreter = info->interpreter;
    } else if (!is_within(suite.path, layout::python)) {
      suite.path.clear();  // The program is the target's, or the test is disabled and has none.
    }
  }
  return tests;
}

void warn_of_unused_settings(const Options& options, const std::vector<TestSpec>& tests,
                             const Logger& warn) {
  for (const SuiteSettings& setting : options.config.suites) {
    const auto has_it = [&](const TestSpec& test) {
      return contains(test.settings, setting.place);
    };
    // --backend or --tests may have left out a suite that is given by its sources or its program.
    if (!setting.sources.empty() || !setting.program.empty() || std::ranges::any_of(tests, has_it))
      continue;
    NearestMatch nearest(setting.match);
    for (const TestSpec& test : tests) nearest.offer(test.suite.id);
    warn(sformat("{}: no suite's id matches \"{}\"; {}", setting.place, setting.match,
                 nearest.hint("kpack inspect shows the ids")));
  }
}

// The packed Python runs every Python script among the tests.
PythonFacts with_scripts(PythonFacts python, const FileSet& files) {
  for (const auto& [entry, file] : files.info) {
    if (python.is_embedded() && is_within(entry, layout::root) && file.is_python_script())
      python.scripts.push_back(entry);
  }
  std::ranges::sort(python.scripts);
  return python;
}

void add_helpers_and_interpreters(const Sources& sources, const FileSet& files, Suites& suites) {
  const auto need = [&](const std::string& name, const std::string& user, const char* oldest) {
    if (!is_packed_program(name, {files.old_paths}) &&
        std::ranges::find(suites.interpreters, name, &HostNeed::name) == suites.interpreters.end())
      suites.interpreters.push_back({HostNeed::Kind::interpreter, name, user, oldest});
  };
  std::set<const FileInfo*> of_tests;
  for (const TestSpec& test : suites.tests) {
    const Suite& suite = test.suite;
    of_tests.insert(files.info_of(suite.path));
    if (suite.uses_host_python()) need("python3", suite.id, "3.8");
  }
  for (const TestSpec& test : suites.tests) {
    const Suite& suite = test.suite;
    if (!suite.interpreter.empty() && !suites.python.runs_script(suite.path))
      need(interpreter_name(suite.interpreter), suite.id, "");
  }
  for (const auto& [path, file] : files.info) {
    // A project's tree has many scripts that no test runs.
    const Reason reason = files.find(path)->entry.reason;
    if (!file.can_run() || reason == Reason::python || file.is_spare || is_packed_shell(path) ||
        (reason == Reason::project && file.kind != EntryKind::program))
      continue;
    if (!of_tests.contains(&file) && !sources.claimed.contains(path))
      suites.helpers.push_back(layout::inner_path(path));
    if (!file.interpreter.empty() && !suites.python.runs_script(path))
      need(interpreter_name(file.interpreter), layout::inner_path(path), "");
  }
}

}  // namespace

Suites identify_suites(const Options& options, const Sources& sources, const Libraries& libraries,
                       const Diagnostics& diagnostics) {
  Suites suites{.tests = choose_tests(sources, libraries, diagnostics.warn),
                .python = with_scripts(sources.python, libraries.files)};
  if (sources.part.empty()) warn_of_unused_settings(options, suites.tests, diagnostics.warn);
  add_helpers_and_interpreters(sources, libraries.files, suites);
  return suites;
}

}  // namespace kpack
