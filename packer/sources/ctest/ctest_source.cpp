// The source for a CMake build tree, an installed CTest tree, or a CMake project's source folder.
#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "sources/cmake/building.hpp"
#include "sources/ctest/ctest_import.hpp"
#include "sources/loose/loose_sources.hpp"
#include "sources/projects.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

// CMake puts its own files beside a CMakeFiles folder, so a test's data may have these names too.
bool is_cmake_state(const std::string& path) {
  static const Strings names{"CMakeCache.txt",
                             "Makefile",
                             "*.ninja",
                             ".ninja_*",
                             ".cmake",
                             "cmake_install.cmake",
                             ctest_file,
                             "*]_include.cmake",
                             "*]_tests.cmake",
                             "compile_commands.json",
                             "install_manifest.txt",
                             "DartConfiguration.tcl",
                             "CPack*Config.cmake",
                             ".made-by-kpack"};
  // A project may have a folder named Testing of its own.
  return path.ends_with("/Testing/Temporary") ||
         (matches_any(names, name_of(path)) && is_folder(join_path(parent_of(path), "CMakeFiles")));
}

void warn_if_out_of_date(const CtestTree& tree, const Logger& warn) {
  // In a build that is under way, Make has not yet left its mark.
  if (!tree.cmake || tree.source.empty() || tree.build == tree.source ||
      is_folder(tree.build + "/CMakeFiles/Progress"))
    return;
  warn_of_changed_code(tree.source, "CMakeLists.txt", tree.cmake->last_built(), warn);
}

class CtestSource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (!is_folder(typed) || discovery_.options.plain_folders) return false;
    const std::string folder = real_path(typed);
    const auto tree = BuildTree::around(folder);
    ProjectBuilder& builder = discovery_.builder;
    if ((!tree || tree->folder != folder) && !is_file(join_path(folder, ctest_file)))
      return take_sources(typed, folder);
    if (tree && builder.is_asked_to_build() && !builder.built().contains(tree->folder))
      builder.build_by_flags(tree->source(), tree->folder);
    return import(ctest_folders(folder), typed,
                  tree ? "a CMake build tree" : "an installed CTest tree");
  }

  void add_tests() override {
    for (const CtestTree& tree : trees_) {
      warn_if_out_of_date(tree, discovery_.diagnostics.warn);
      add_ctest_tools(tree, discovery_.found, discovery_.diagnostics.warn);
      add_ctest_tests(tree, discovery_.found);
    }
  }

 private:
  // Takes a folder of a CMake project's sources, unless the folder has tests of another kind.
  bool take_sources(const std::string& typed, const std::string& folder) {
    const bool has_lists = is_file(join_path(folder, "CMakeLists.txt"));
    if (!has_lists && has_built_tests(folder)) return false;
    const auto project = project_around(folder);
    if (!project) return false;
    const std::string other =
        discovery_.builder.is_asked_to_build() ? "" : discovery_.runs_unbuilt(folder);
    if (!has_lists && !other.empty() && find_loose_tests(folder).empty()) return false;

    import_for_sources(typed, folder, *project);
    if (!other.empty() && !any_test_matches({"*python*", "*.py*", "*" + other + "*"})) {
      discovery_.diagnostics.warn(sformat(
          "{} has files for {} too, which no CTest test runs; --plain packs those", typed, other));
    }
    return true;
  }

  void import_for_sources(const std::string& typed, const std::string& folder,
                          const std::string& project) {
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
    if (!is_folder(built) || !has_built_tests(built)) {
      throw Error(
          sformat("{} is a source folder, but its build tree {} has no tests for it", typed,
                  shown_path(tree.folder)),
          "turn its tests on, as with -D BUILD_TESTING=ON; or pack it as it is, with --plain");
    }
    discovery_.diagnostics.say(
        sformat("{} is a source folder with no CTest tests, so the programs in {} are taken", typed,
                shown_path(built)));
    discovery_.add_tests_root(built);
  }

  // Chooses the project's build tree, and builds it if need be.
  BuildTree tree_for(const std::string& project) {
    const Options& options = discovery_.options;
    ProjectBuilder& builder = discovery_.builder;
    const std::string& named = options.stage.build_folder;
    auto trees = named.empty() ? build_trees_of(project) : std::vector<BuildTree>{};
    if (!named.empty() && is_build_tree(named)) trees.push_back(BuildTree::around(named).value());
    for (const auto& folder : builder.built()) {
      if (!is_build_tree(folder)) continue;  // Other sources build too.
      BuildTree tree = BuildTree::around(folder).value();
      if (try_real_path(tree.source()) == project) return tree;
    }
    // Nobody else keeps kpack's own tree up to date.
    const bool is_ours = !trees.empty() && is_own_folder(trees.front().folder) && !options.dry_run;
    if (trees.empty() || builder.is_asked_to_build() || is_ours) {
      const std::string folder = trees.empty()
                                     ? generated_place(options, name_of(project) + ".build")
                                     : trees.front().folder;
      return BuildTree::around(builder.build_by_flags(project, folder)).value();
    }
    if (trees.size() > 1) {
      discovery_.diagnostics.warn(sformat(
          "{} has {} build trees, and the last built was taken; choose another with --build-dir",
          shown_path(project), trees.size()));
    }
    return trees.front();
  }

  // Returns false if the folders have no tests. `kind` says to the user what `typed` was taken for.
  bool import(const Strings& folders, const std::string& typed, const std::string& kind) {
    if (folders.empty()) return false;
    const std::string& configuration = discovery_.options.configuration;
    CtestTree tree = import_ctest(folders, configuration, discovery_.diagnostics.warn);
    if (tree.tests.empty()) return false;
    discovery_.diagnostics.say(
        sformat("{} is {}, with {}", typed, kind, count_of(tree.tests.size(), "CTest test")));
    for (const CtestTest& test : tree.tests)
      discovery_.note_programs(tree.build, test.program, test.setup.arguments);

    Strings& all = folders_of_[tree.build];
    for (const auto& folder : folders) {
      std::erase_if(all, [&](const auto& other) { return is_within(other, folder); });
      if (std::ranges::none_of(all, [&](const auto& other) { return is_within(folder, other); }))
        all.push_back(folder);
    }
    // Two folders of one tree may bring the same prerequisite, so they are read again together.
    const auto same = std::ranges::find(trees_, tree.build, &CtestTree::build);
    if (same != trees_.end()) {
      *same = import_ctest(all, configuration, Diagnostics().warn);
    } else {
      add_roots(trees_.emplace_back(std::move(tree)));
    }
    return true;
  }

  void add_roots(const CtestTree& tree) {
    Root root{Root::Kind::source_tree, tree.build, tree.build, {}, tree.spellings};
    root.is_state = is_cmake_state;
    root.declarations = ctest_file;
    // An installed tree is no build's: all that is in it was put there to be used.
    if (!tree.cmake) return discovery_.add_root(std::move(root));
    discovery_.add_project(tree.build, tree.source, root, tree.cmake->value("CMAKE_PROJECT_NAME"),
                           tree.cmake->value("CMAKE_PROJECT_VERSION"));
  }

  [[nodiscard]] bool any_test_matches(const Strings& patterns) const {
    return std::ranges::any_of(trees_, [&](const CtestTree& tree) {
      return std::ranges::any_of(tree.tests, [&](const CtestTest& test) {
        return matches_any(patterns, test.program + " " + join(test.setup.arguments, " "));
      });
    });
  }

  std::vector<CtestTree> trees_;
  std::map<std::string, Strings> folders_of_;  // The folders that were imported, by tree.
};

}  // namespace

std::unique_ptr<TestSource> ctest_source(Discovery& discovery) {
  return std::make_unique<CtestSource>(discovery);
}

}  // namespace kpack
