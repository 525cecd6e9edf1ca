// The source for Python tests in a kernel repository, which is a folder with a build.toml.
//
// This source builds the kernel's package and packs it as data. The other sources find the tests,
// and this source then puts the package first on each test's path.
#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "model/build_systems.hpp"
#include "model/file_info.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/kernel_repository/extension_project.hpp"
#include "sources/kernel_repository/package.hpp"
#include "sources/loose/loose_sources.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

// Below KPACK_ROOT. The name starts with a dot, so that pytest does not look for tests there.
constexpr const char* packages_place = ".built-kernels";

bool has_python_files(const std::string& path) {
  return std::ranges::any_of(is_folder(path) ? plain_files_below(path) : Strings{path},
                             [](const auto& file) { return file.ends_with(".py"); });
}

// Says whether a build system has tests of its own in `repository`, and so must get the path. The
// CMakeLists.txt that kernel-builder generates has none.
bool declares_tests(const std::string& repository) {
  return matches_cmake_regex("enable_testing|ENABLE_TESTING|CTest",
                             try_read_file(repository + "/CMakeLists.txt").value_or("")) ||
         is_file(repository + "/meson.build") || is_file(repository + "/Makefile.am");
}

// A build tree within a repository has tests of its own.
bool is_in_build_tree(const std::string& path, const std::string& repository) {
  for (std::string folder = path; folder != repository; folder = parent_of(folder)) {
    if (is_folder(folder) && build_system_at(folder) != nullptr) return true;
  }
  return false;
}

class KernelRepositorySource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (discovery_.options.plain_folders) return false;
    const auto folder = kernel_repository_around(typed);
    if (!folder) warn_of_repositories_in(typed);
    if (!folder || is_in_build_tree(real_path(typed), *folder) ||
        !has_python_files(real_path(typed)))
      return false;
    if (std::ranges::count(built_, *folder, &Built::folder) == 0)
      build(read_build_file(*folder), typed);
    if (declares_tests(*folder)) return false;
    const Strings unbuilt = is_folder(typed) ? unbuilt_tests_in(real_path(typed)) : Strings{};
    if (!unbuilt.empty()) {
      discovery_.diagnostics.warn(
          sformat("{} has tests that are not built, or have changed since: {}; give those files to "
                  "--tests too",
                  typed, some_of(unbuilt, 4)));
    }
    discovery_.add_tests_root(typed);
    return true;
  }

  void adjust_tests() override {
    Sources& found = discovery_.found;
    for (const Built& built : built_) {
      const BundlePath repository = found.entry_of(built.folder);
      for (TestSpec& test : found.tests) {
        const std::string place =
            test.scripts_folder.empty() ? test.suite.path : test.scripts_folder;
        if (test.suite.declared_by.empty() && is_within(place, repository))
          give_package(built, repository, test.suite);
      }
    }
  }

 private:
  struct Built {
    std::string folder;  // The repository.
    std::string package;
    std::string hub_id;
  };

  void warn_of_repositories_in(const std::string& typed) const {
    Strings folders;
    for (const auto& name : try_list_folder(typed)) {
      if (is_kernel_repository(join_path(typed, name)))
        folders.push_back(normal_path(join_path(typed, name)));
    }
    if (folders.empty()) return;
    discovery_.diagnostics.warn(
        sformat("the kernels in {} are not built, so their tests would import whatever is "
                "installed; give --tests the tests of each kernel repository",
                some_of(folders, 4)));
  }

  void build(const BuildFile& file, const std::string& typed) {
    const Options& options = discovery_.options;
    check_can_build(file, options);
    if (std::ranges::count(built_, file.package, &Built::package) > 0) {
      throw Error(sformat("{}: another kernel in this bundle is named {} too",
                          file.package_folder.place, file.name),
                  "pack the two repositories apart");
    }
    discovery_.diagnostics.say(sformat("{} has the tests of {} kernel {}, which {} describes",
                                       typed, file.is_universal ? "the universal" : "the",
                                       file.name, file.path));
    const std::string own =
        discovery_.builder.unused_place(sformat("kernel-{}.package", file.name));
    BuiltExtension extension{options.backend, sformat("_{}_kpack", file.package)};
    if (file.is_universal) {
      discovery_.builder.run_steps(file.folder, {});
    } else {
      extension = build_extension(file);
    }
    make_own_folder(own);
    const std::string folder = join_path(real_path(own), "python");
    lay_out_package(file, extension, folder, discovery_.diagnostics);

    add_roots(file, folder);
    built_.push_back({file.folder, file.package, file.hub_id});
  }

  // Adds the repository, and the `folder` that holds its package.
  void add_roots(const BuildFile& file, const std::string& folder) {
    Sources& found = discovery_.found;
    const std::string inner = join_path(packages_place, file.package);
    found.roots.push_back({Root::Kind::data,
                           folder,
                           join_path(file.folder, inner),
                           BundlePath(layout::root) / inner,
                           {folder}});
    discovery_.built_packages.push_back(join_path(folder, file.package));
    // What kernel-builder made earlier stays behind, so a test that reaches for it fails.
    const auto is_earlier_build = [top = file.folder,
                                   package = file.package](const std::string& path) {
      return path == top + "/build" || path == top + "/result" ||
             matches_glob(sformat("_{}_*.so", package), name_of(path));
    };
    discovery_.add_root({.kind = Root::Kind::source_tree,
                         .path = file.folder,
                         .location = file.folder,
                         .has_sources = true,
                         .is_state = is_earlier_build,
                         .declarations = build_file_name});
    if (!discovery_.project_folder.empty()) return;
    discovery_.project_folder = file.folder;
    found.name = file.name;
  }

  BuiltExtension build_extension(const BuildFile& file) {
    const Options& options = discovery_.options;
    const ExtensionProject project =
        generate_extension(file, options, discovery_.diagnostics, discovery_.builder);
    // --target could leave the extension as an earlier build made it.
    const Stage stage{.source = project.folder,
                      .build_folder = options.stage.build_folder,
                      .definitions = options.stage.definitions};
    const std::string wanted =
        stage.build_folder.empty() ? project.folder + ".build" : stage.build_folder;
    // CMake keeps the compiler that it first found.
    const auto tree =
        is_build_tree(wanted) && !options.dry_run ? BuildTree::around(wanted) : std::nullopt;
    if (tree && try_real_path(tree->source()) == real_path(project.folder) &&
        tree->value("KPACK_KERNEL_COMPILER") != project.compiler) {
      remove_tree(join_path(tree->folder, "CMakeCache.txt"));
      remove_tree(join_path(tree->folder, "CMakeFiles"));
    }
    const std::string built = discovery_.builder.build(stage, wanted);
    return {project.backend, project.module, join_path(built, project.module_file)};
  }

  static void give_package(const Built& built, const BundlePath& repository, Suite& suite) {
    const std::string folder = sformat("${{KPACK_ROOT}}/{}/{}", packages_place, built.package);
    SuiteSetup& setup = suite.setup;
    setup.modifications.push_back("PYTHONPATH=path_list_prepend:" + folder);
    // The `kernels` library then loads this folder in place of the Hub's copy. The last entry wins.
    if (!built.hub_id.empty()) {
      setup.modifications.push_back(
          sformat("LOCAL_KERNELS=path_list_append:{}={}/{}", built.hub_id, folder, built.package));
    }
    if (suite.framework != pytest_framework().name) return;
    setup.environment.push_back(
        "KPACK_KERNEL_REPOSITORY=" +
        normal_path(join_path("${KPACK_ROOT}", relative_path(repository, layout::root))));
    setup.arguments.insert(setup.arguments.end(), {"-p", built_kernel_plugin});
  }

  std::vector<Built> built_;
};

}  // namespace

std::unique_ptr<TestSource> kernel_repository_source(Discovery& discovery) {
  return std::make_unique<KernelRepositorySource>(discovery);
}

}  // namespace kpack
