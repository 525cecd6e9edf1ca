#include "sources/discover.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "files/tree_files.hpp"
#include "gpu/architectures.hpp"
#include "model/file_info.hpp"
#include "sources/cmake/building.hpp"
#include "sources/cmake/generated.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

std::string place_for(const Options& options, const std::string& name) {
  return normal_path(
      absolute_path(join_path(join_path(parent_of(options.config_path), generated_folder), name)));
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
        (kernel.backend == "cpu" && !contains(backends, options.backend))) {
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

// Whether it has programs or test scripts of its own. A build tree within it does not count.
bool has_built_tests(const std::string& folder, ElfFiles& elf_files) {
  return std::ranges::any_of(paths_matching(folder, "[!.]*"), [&](const std::string& path) {
    if (is_folder(path)) {
      return !read_link(path) && !is_build_tree(path) && name_of(path) != generated_folder &&
             !is_python_clutter(path) && has_built_tests(path, elf_files);
    }
    if (!is_file(path) || (status_of(path)->st_mode & 0111U) == 0) return false;
    const FileInfo facts = examine_file(real_path(path), false, elf_files);
    return facts.kind == EntryKind::program ||
           (facts.can_run() && matches_any({"test*", "*_test", "*_test.*"}, name_of(path))) ||
           cpu_of_program(path) != nullptr;
  });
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

class Resolver {
 public:
  Resolver(PackOptions& options, const Say& say, Strings& warnings)
      : options_(options), say_(say), warnings_(warnings) {}

  void resolve_all() {
    run_declared_stages();
    const std::string last_stage = last_built_;
    const auto& suites = options_.config.suites;
    const bool names_no_tests = std::ranges::all_of(options_.tests, [&](const auto& typed) {
      return std::ranges::any_of(suites, [&](const auto& suite) { return suite.program == typed; });
    });
    for (const auto& typed : std::exchange(options_.tests, {})) resolve(typed);
    if (!options_.config.kernels.empty() ||
        std::ranges::any_of(suites, [](const auto& suite) { return !suite.sources.empty(); })) {
      build_generated(generate_declared(options_, say_));
    }
    if (names_no_tests && !last_stage.empty() &&
        !import(ctest_folders(last_stage), shown_path(last_stage), "a CMake build tree") &&
        options_.tests.empty())
      resolve(last_stage);
    if (options_.tests.empty() && options_.trees.empty()) {
      throw usage_error("no tests are named",
                        "give --tests a folder, or write a kpack.toml with kpack init");
    }
    if (last_built_.empty() && is_asked_to_build()) {
      throw usage_error(
          "there is nothing to build: no --tests path is a source folder or a build tree",
          "leave out --build, --preset, --target and -D, or build = true in kpack.toml");
    }
  }

 private:
  void run_declared_stages() {
    for (Stage stage : options_.config.stages) {
      const std::string name = sformat("{}.build", name_of(real_path(stage.source)));
      const Strings& more = options_.stage.definitions;
      stage.definitions.insert(stage.definitions.end(), more.begin(), more.end());
      if (names_.size() + 1 == options_.config.stages.size()) override_by_flags(stage);
      build(stage, unused_place(name));
    }
  }

  void override_by_flags(Stage& stage) const {
    if (!options_.presets.empty()) stage.preset = options_.presets.back();
    if (!options_.stage.targets.empty()) stage.targets = options_.stage.targets;
    if (!options_.stage.build_folder.empty()) stage.build_folder = options_.stage.build_folder;
  }

  std::string unused_place(const std::string& name) {
    const bool is_taken = contains(names_, name);
    names_.push_back(name);
    return place_for(options_, is_taken ? sformat("{}-{}", names_.size(), name) : name);
  }

  void build(const Stage& stage, const std::string& usual_folder) {
    if (options_.dry_run) {
      throw usage_error(sformat("{} must be built first, and --dry-run writes nothing",
                                shown_path(absolute_path(stage.source))),
                        "leave out --dry-run");
    }
    say_(sformat("building {}", shown_path(normal_path(absolute_path(stage.source)))));
    last_built_ = run_stage(stage, usual_folder, options_.configuration, installed_);
    built_.insert(last_built_);
    if (!stage.install.empty()) installed_.push_back(absolute_path(stage.install));
  }

  [[nodiscard]] bool is_asked_to_build() const {
    return options_.build || !options_.presets.empty() || !options_.stage.targets.empty() ||
           !options_.stage.definitions.empty();
  }

  void build_by_flags(const std::string& source, const std::string& folder) {
    Stage stage = options_.stage;
    stage.source = source;
    for (const auto& preset : options_.presets.empty() ? Strings{""} : options_.presets) {
      stage.preset = preset;
      build(stage, folder);
    }
  }

  void resolve(const std::string& typed) {
    ElfFiles elf_files;
    if (is_file(typed) && is_compilable(typed)) return take_loose(typed);
    if (!is_folder(typed) || options_.no_ctest) return options_.tests.push_back(typed);
    const std::string folder = real_path(typed);
    const auto tree = BuildTree::around(folder);
    const bool is_top = tree && tree->folder == folder;
    if (is_top || is_file(join_path(folder, ctest_file))) {
      if (tree && is_asked_to_build() && !built_.contains(tree->folder))
        build_by_flags(tree->source(), tree->folder);
      if (import(ctest_folders(folder), typed,
                 tree ? "a CMake build tree" : "an installed CTest tree"))
        return;
    } else if (is_file(join_path(folder, "CMakeLists.txt")) ||
               !has_built_tests(folder, elf_files)) {
      if (take_unbuilt(typed, folder, elf_files)) return;
    }
    const Strings sources = unbuilt_tests_in(folder);
    if (!sources.empty() && is_asked_to_build()) return take_loose(typed);
    if (!sources.empty()) {
      warnings_.push_back(
          sformat("{} has tests that are not built, or have changed since: {}; --build packs its "
                  "sources in place of its programs",
                  typed, some_of(sources, 4)));
    }
    say_(sformat(
        "{} is a folder of {} tests", typed,
        has_built_tests(folder, elf_files) || !holds_pytest_files(folder) ? "built" : "pytest"));
    options_.tests.push_back(typed);
  }

  bool take_unbuilt(const std::string& typed, const std::string& folder, ElfFiles& elf_files) {
    const bool has_lists = is_file(join_path(folder, "CMakeLists.txt"));
    const bool has_pytest = holds_pytest_files(folder) && !is_asked_to_build();
    const auto project = project_around(folder);
    const bool has_sources =
        !has_built_tests(folder, elf_files) && !find_loose_tests(folder).empty();
    if (project && (has_lists || has_sources || !has_pytest)) {
      take_sources(typed, *project);
      if (has_pytest && !ctest_runs_python()) {
        warnings_.push_back(
            sformat("{} has files for pytest too, which no CTest test runs; --no-ctest packs those",
                    typed));
      }
      return true;
    }
    if (has_sources && !has_pytest) take_loose(typed);
    return has_sources && !has_pytest;
  }

  [[nodiscard]] bool ctest_runs_python() const {
    return std::ranges::any_of(options_.trees, [](const CtestTree& tree) {
      return std::ranges::any_of(tree.tests, [](const CtestTest& test) {
        return matches_any({"*python*", "*pytest*", "*.py*"}, join(texts_of(test), " "));
      });
    });
  }

  bool import(const Strings& folders, const std::string& typed, const std::string& kind) {
    if (folders.empty()) return false;
    CtestTree tree = import_ctest(folders, options_.configuration, warnings_);
    if (tree.tests.empty()) return false;
    say_(sformat("{} is {}, with {}", typed, kind, count_of(tree.tests.size(), "CTest test")));
    merge(std::move(tree), folders);
    return true;
  }

  // Two folders of one tree may bring the same prerequisite.
  void merge(CtestTree tree, const Strings& folders) {
    Strings& all = folders_of_[tree.build];
    for (const auto& folder : folders) {
      std::erase_if(all, [&](const auto& other) { return is_within(other, folder); });
      if (std::ranges::none_of(all, [&](const auto& other) { return is_within(folder, other); }))
        all.push_back(folder);
    }
    auto& trees = options_.trees;
    const auto same = std::ranges::find_if(
        trees, [&](const CtestTree& other) { return other.build == tree.build; });
    if (same == trees.end()) return trees.push_back(std::move(tree));
    Strings repeated;
    *same = import_ctest(all, options_.configuration, repeated);
  }

  BuildTree tree_for(const std::string& project) {
    const std::string& named = options_.stage.build_folder;
    auto trees = build_trees_of(project);
    const auto is_fresh = [&](const BuildTree& tree) { return built_.contains(tree.folder); };
    if (!named.empty()) trees.clear();
    if (!named.empty() && is_build_tree(named)) trees.push_back(BuildTree::around(named).value());
    for (const auto& folder : built_) {
      const BuildTree tree = BuildTree::around(folder).value();
      if (try_real_path(tree.source()) == project) trees.insert(trees.begin(), tree);
    }
    // Nobody else keeps our own tree up to date.
    const bool is_ours = !trees.empty() && is_own_folder(trees.front().folder) && !options_.dry_run;
    if (trees.empty() || ((is_asked_to_build() || is_ours) && !is_fresh(trees.front()))) {
      build_by_flags(project, trees.empty() ? place_for(options_, name_of(project) + ".build")
                                            : trees.front().folder);
      return BuildTree::around(last_built_).value();
    }
    if (trees.size() > 1 && !is_fresh(trees.front())) {
      warnings_.push_back(sformat(
          "{} has {} build trees, and the last built was taken; choose another with --build-dir",
          shown_path(project), trees.size()));
    }
    return trees.front();
  }

  void take_sources(const std::string& typed, const std::string& project) {
    const std::string folder = real_path(typed);
    const BuildTree tree = tree_for(project);
    // A folder with no CMakeLists.txt has its tests defined by the one above it.
    std::string defining = folder;
    while (!is_file(join_path(defining, "CMakeLists.txt"))) defining = parent_of(defining);
    const Strings folders = ctest_folders(tree.folder, [&](const auto& each) {
      return is_within(source_of_ctest_folder(each), defining);
    });
    if (import(folders, typed, sformat("a source folder, built in {}", shown_path(tree.folder))))
      return;
    const std::string built = normal_path(join_path(tree.folder, relative_path(defining, project)));
    ElfFiles elf_files;
    if (!is_folder(built) || !has_built_tests(built, elf_files)) {
      throw Error(
          sformat("{} is a source folder, but its build tree {} has no tests for it", typed,
                  shown_path(tree.folder)),
          "turn its tests on, as with -D BUILD_TESTING=ON; or pack it as it is, with --no-ctest");
    }
    say_(sformat("{} is a source folder with no CTest tests, so the programs in {} are taken",
                 typed, shown_path(built)));
    options_.tests.push_back(built);
  }

  void take_loose(const std::string& typed) {
    const std::string path = real_path(typed);
    const Project project{{},
                          find_loose_tests(path),
                          options_.backend.empty() ? "cuda" : options_.backend,
                          parse_architectures(options_.architectures)};
    if (project.tests.empty()) {
      throw Error(sformat("{} has neither a main() nor test cases", typed),
                  "name a source that has");
    }
    say_(sformat("{} is loose source code, with {}", typed,
                 count_of(project.tests.size(), "test program")));
    const std::string folder = unused_place("loose-" + name_of(path));
    if (!options_.dry_run) {
      write_generated(join_path(folder, "CMakeLists.txt"), cmake_project_for(project),
                      options_.force);
    }
    build_generated(folder);
    options_.built_programs[options_.tests.back()] = typed;
  }

  void build_generated(const std::string& folder) {
    Stage stage = options_.stage;
    stage.source = folder;
    const std::string build_folder =
        stage.build_folder.empty() ? folder + ".build" : stage.build_folder;
    // A program whose source has gone must not be packed again.
    for (const char* made : {"/tests", "/kernels"}) {
      if (!options_.dry_run && is_changed(folder, build_folder)) remove_tree(build_folder + made);
    }
    build(stage, build_folder);
    if (is_folder(last_built_ + "/tests")) {
      options_.tests.push_back(last_built_ + "/tests");
      options_.built_programs[options_.tests.back()] = "";
    }
    if (!list_folder(last_built_ + "/kernels").empty())
      options_.kernels.push_back(last_built_ + "/kernels");
  }

  static bool is_changed(const std::string& folder, const std::string& build_folder) {
    const auto configured = status_of(build_folder + "/CMakeFiles/cmake.check_cache");
    const auto tree = configured ? BuildTree::around(build_folder) : std::nullopt;
    return tree && try_real_path(tree->source()) == try_real_path(folder) &&
           modified_at(status_of(folder + "/CMakeLists.txt").value()) >= modified_at(*configured);
  }

  PackOptions& options_;
  const Say& say_;
  Strings& warnings_;
  Strings names_;      // Of the folders that have been given out.
  Strings installed_;  // Their prefixes.
  std::set<std::string> built_;
  std::string last_built_;
  std::map<std::string, Strings> folders_of_;  // Those imported, by tree.
};

}  // namespace

std::string generate_declared(const Options& options, const Say& say) {
  Project project{
      choose_kernels(options), {}, options.backend, parse_architectures(options.architectures)};
  if (project.backend.empty())
    project.backend = project.kernels.empty() ? "cuda" : project.kernels.front().backend;
  for (const SuiteSettings& suite : options.config.suites) {
    if (suite.sources.empty()) continue;
    const auto is_chosen = [&](const std::string& name) {
      return std::ranges::any_of(project.kernels,
                                 [&](const Kernel& kernel) { return kernel.name == name; });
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
  std::string folder = place_for(options, "declared");
  if (!options.dry_run)
    write_generated(join_path(folder, "CMakeLists.txt"), cmake_project_for(project), options.force);
  return folder;
}

void resolve_tests(PackOptions& options, const Say& say, Strings& warnings) {
  Resolver(options, say, warnings).resolve_all();
}

}  // namespace kpack
