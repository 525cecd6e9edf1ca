#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "model/file_info.hpp"
#include "model/vendor_packing.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/cmake/building.hpp"
#include "sources/loose/loose_sources.hpp"
#include "sources/loose/project_writer.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

bool has_cases(const std::string& text) {
  return matches_cmake_regex(
      "(^|\n)[ \t]*(TEST|TEST_[FP]|TYPED_TEST|TEST_CASE[A-Z_]*|TEMPLATE_TEST_CASE|SCENARIO)[ "
      "\t]*\\(",
      text);
}

struct SourceFile {
  std::string path;
  std::string text;
};

// Returns the source with the main() for the tests that have none, or "".
std::string choose_runner(const std::vector<SourceFile>& sources) {
  const auto needs_one = [](const SourceFile& source) {
    return has_cases(source.text) && !has_main(source.text);
  };
  const auto runner = std::ranges::find_if(sources, [](const SourceFile& source) {
    return has_main(source.text) && !has_cases(source.text) &&
           matches_cmake_regex(
               "RUN_ALL_TESTS|CATCH_CONFIG_|DOCTEST_CONFIG_IMPLEMENT|Catch::Session", source.text);
  });
  return runner != sources.end() && std::ranges::any_of(sources, needs_one) ? runner->path : "";
}

bool is_included(const std::string& path, const std::vector<SourceFile>& sources) {
  return std::ranges::any_of(sources, [&](const SourceFile& other) {
    return contains(other.text, "include \"" + relative_path(path, parent_of(other.path)) + "\"");
  });
}

std::vector<Kernel> choose_kernels(const Options& options) {
  const auto& all = options.config.kernels;
  NearestMatch nearest(options.only_kernel);
  std::vector<Kernel> chosen;
  for (const Kernel& kernel : all) {
    nearest.offer(kernel.name);
    if (!options.only_kernel.empty() && kernel.name != options.only_kernel) continue;
    Strings backends;
    for (const Kernel& other : all) {
      if (other.name == kernel.name) backends.push_back(other.backend);
    }
    if (options.backend.empty() && backends.size() > 1) {
      throw usage_error(
          sformat("the kernel {} has several backends: {}", kernel.name, join(backends, ", ")),
          "choose one with --backend");
    }
    if (options.backend.empty() || kernel.backend == options.backend ||
        (kernel.backend == cpu_backend && !contains(backends, options.backend))) {
      chosen.push_back(kernel);
    }
  }
  if (chosen.empty() && !options.only_kernel.empty()) {
    throw usage_error(sformat("no kernel {} is declared{}", options.only_kernel,
                              options.backend.empty() ? "" : " for " + options.backend),
                      nearest.hint("see the [[kernel]] tables"));
  }
  return chosen;
}

bool was_generated_anew(const std::string& folder, const std::string& build_folder) {
  const auto configured = status_of(build_folder + "/CMakeFiles/cmake.check_cache");
  const auto tree = configured ? BuildTree::around(build_folder) : std::nullopt;
  return tree && try_real_path(tree->source()) == try_real_path(folder) &&
         modified_at(status_of(folder + "/CMakeLists.txt").value()) >= modified_at(*configured);
}

class LooseSource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (!is_loose(typed)) return false;
    const Options& options = discovery_.options;
    const std::string path = real_path(typed);
    const Project project{{},
                          find_loose_tests(path),
                          options.backend.empty() ? backend_names().front() : options.backend,
                          options.architectures};
    if (project.tests.empty()) {
      throw Error(sformat("{} has neither a main() nor test cases", typed),
                  "name a source that has");
    }
    discovery_.diagnostics.say(sformat("{} is loose source code, with {}", typed,
                                       count_of(project.tests.size(), "test program")));
    const std::string folder = discovery_.builder.unused_place("loose-" + name_of(path));
    if (!options.dry_run) {
      write_generated(join_path(folder, "CMakeLists.txt"), cmake_project_for(project),
                      options.force);
    }
    const std::string programs = build_generated(folder);

    // The folder's files lie beside the programs, as their data.
    if (is_folder(path)) discovery_.add_root({Root::Kind::source_tree, typed, programs});
    discovery_.found.source_folders.push_back(is_folder(path) ? path : parent_of(path));
    if (is_folder(path) && options.config_path.empty() && discovery_.project_folder.empty())
      discovery_.project_folder = path;
    return true;
  }

  void take_declared() override {
    const Config& config = discovery_.options.config;
    bool has_sources = false;
    for (const SuiteSettings& suite : config.suites) {
      for (const auto& source : suite.sources)
        discovery_.found.source_folders.push_back(parent_of(real_path(source)));
      has_sources |= !suite.sources.empty();
    }
    if (has_sources || !config.kernels.empty())
      build_generated(generate_declared(discovery_.options, discovery_.diagnostics.say));
  }

 private:
  [[nodiscard]] bool is_loose(const std::string& typed) const {
    if (!is_folder(typed)) return is_file(typed) && is_compilable(typed);
    if (discovery_.options.plain_folders) return false;
    const std::string folder = real_path(typed);
    const bool is_asked = discovery_.builder.is_asked_to_build();
    if (!is_build_tree(folder) && !has_built_tests(folder) && !find_loose_tests(folder).empty() &&
        (is_asked || discovery_.runs_unbuilt(folder).empty()))
      return true;
    const Strings unbuilt = unbuilt_tests_in(folder);
    if (!unbuilt.empty() && !is_asked) {
      discovery_.diagnostics.warn(
          sformat("{} has tests that are not built, or have changed since: {}; --build packs its "
                  "sources in place of its programs",
                  typed, some_of(unbuilt, 4)));
    }
    return !unbuilt.empty() && is_asked;
  }

  // Builds the project in `folder`, adds its programs and kernels, and returns the programs'
  // folder.
  std::string build_generated(const std::string& folder) {
    Stage stage = discovery_.options.stage;
    stage.source = folder;
    const std::string wanted = stage.build_folder.empty() ? folder + ".build" : stage.build_folder;
    // A program whose source has gone must not be packed again.
    if (!discovery_.options.dry_run && was_generated_anew(folder, wanted)) {
      remove_tree(wanted + "/tests");
      remove_tree(wanted + "/kernels");
    }
    const std::string built = discovery_.builder.build(stage, wanted);
    if (is_folder(built + "/tests")) discovery_.add_tests_root(built + "/tests", true);
    if (!list_folder(built + "/kernels").empty()) discovery_.add_kernels_root(built + "/kernels");
    return built + "/tests";
  }
};

}  // namespace

bool has_main(const std::string& text) {
  return matches_cmake_regex(
      "(^|\n)[^\n/]*(int|auto)[ \t\r\n]+main[ \t\r\n]*\\(|#[ \t]*define[ "
      "\t]+(CATCH_CONFIG_MAIN|DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)",
      text);
}

bool is_compilable(const std::string& path) {
  return is_gpu_source(path) || matches_any({"*.cpp", "*.cc", "*.cxx", "*.c"}, path);
}

std::vector<TestSources> find_loose_tests(const std::string& path) {
  Strings paths = is_folder(path) ? plain_files_below(path) : Strings{path};
  std::erase_if(paths, [](const auto& each) { return !is_compilable(each); });
  std::vector<SourceFile> sources;
  for (const auto& each : paths)
    sources.push_back({each, replace_all(read_file(each), "\uFEFF", "")});
  const std::string runner = choose_runner(sources);
  std::vector<TestSources> tests;
  std::multiset<std::string> names;
  Strings shared;
  for (const auto& [source, text] : sources) {
    if (source == runner) continue;
    if (has_main(text) || has_cases(text)) {
      const std::string name = relative_path(source, is_folder(path) ? path : parent_of(path));
      tests.push_back({name.substr(0, name.rfind('.')), {source}});
      names.insert(tests.back().name);
      if (!runner.empty() && !has_main(text)) tests.back().sources.push_back(runner);
    } else if (!is_included(source, sources)) {
      shared.push_back(source);
    }
  }
  for (TestSources& test : tests) {
    if (names.count(test.name) > 1)
      test.name += "_" + test.sources[0].substr(test.sources[0].rfind('.') + 1);
    test.sources.insert(test.sources.end(), shared.begin(), shared.end());
  }
  return tests;
}

Strings unbuilt_tests_in(const std::string& folder) {
  Strings names;
  for (const auto& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (!is_compilable(path) || find_loose_tests(path).empty()) continue;
    const auto built = status_of(path.substr(0, path.rfind('.')));
    if (!built || modified_at(*built) < modified_at(status_of(path).value())) names.push_back(name);
  }
  return names;
}

std::string generate_declared(const Options& options, const Logger& say) {
  Project project{choose_kernels(options), {}, options.backend, options.architectures};
  if (project.backend.empty()) {
    project.backend =
        project.kernels.empty() ? backend_names().front() : project.kernels.front().backend;
  }
  for (const SuiteSettings& suite : options.config.suites) {
    if (suite.sources.empty()) continue;
    const auto is_chosen = [&](const std::string& name) {
      return std::ranges::count(project.kernels, name, &Kernel::name) > 0;
    };
    if (std::ranges::all_of(suite.kernels, is_chosen) &&
        (options.only_kernel.empty() || !suite.kernels.empty())) {
      project.tests.push_back({suite.match, suite.sources, suite.kernels});
    } else {
      say(sformat("{} is left out, as it is not for the kernels that were chosen", suite.match));
    }
  }
  if (project.kernels.empty() && project.tests.empty()) {
    throw Error("there is nothing to generate",
                "declare a [[kernel]], or a [[suite]] with sources, in kpack.toml");
  }
  std::string folder = generated_place(options, "declared");
  if (!options.dry_run)
    write_generated(join_path(folder, "CMakeLists.txt"), cmake_project_for(project), options.force);
  return folder;
}

std::unique_ptr<TestSource> loose_source(Discovery& discovery) {
  return std::make_unique<LooseSource>(discovery);
}

}  // namespace kpack
