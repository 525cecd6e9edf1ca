#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "files/tree_files.hpp"
#include "sources/ctest/ctest_suites.hpp"

namespace kpack {
namespace {

// These need more than their own file, or belong to the site. The target's are used.
bool is_the_hosts(const std::string& program) {
  return matches_any(
      {"sh", "bash", "dash", "zsh", "env", "python*", "pytest*", "perl", "ruby", "mpiexec*",
       "mpirun*", "srun", "nvidia-smi", "compute-sanitizer", "rocm*", "valgrind*", "gdb"},
      name_of(program));
}

bool needs_the_toolchain(const CtestTest& test) {
  const Strings& arguments = test.setup.arguments;
  return matches_any({"*cc", "*c++", "*g++", "*cc-[0-9]*", "*++-[0-9]*", "clang*", "make", "gmake",
                      "ninja", "ctest"},
                     name_of(test.program)) ||
         (name_of(test.program) == "cmake" && !contains(arguments, "-E") &&
          !contains(arguments, "-P"));
}

class ToolPacker {
 public:
  ToolPacker(const CtestTree& tree, Walker& walker, const ElfFiles& elf_files, FileSet& contents,
             Manifest& manifest)
      : tree_(tree),
        walker_(walker),
        elf_files_(elf_files),
        contents_(contents),
        manifest_(manifest) {}

  void add_for(const CtestTest& test) {
    if (needs_the_toolchain(test))
      problems_["it builds something, and the compiler stays behind"].push_back(test.name);
    if (!is_in_tree(test.setup.folder) &&
        !matches_any({"/", "/tmp", "/var/tmp"}, test.setup.folder)) {
      problems_[sformat("it starts in {}, which lies outside the project", test.setup.folder)]
          .push_back(test.name);
    }
    for (const auto& text : texts_of(test)) {
      add_named(test, text.substr(text.starts_with('/') ? 0 : text.find('=') + 1));
      // As within a shell's command.
      for (const auto& top : contains(text, "/../") ? tree_.spellings : Strings{}) {
        for (const auto& path : paths_below(top, text)) {
          if (!text.ends_with(path)) add_named(test, path);
        }
      }
    }
  }

  // A script that CMake has configured may name CMake.
  void add_for_scripts() {
    const std::string cmake = tree_.cmake ? tree_.cmake->value("CMAKE_COMMAND") : "";
    const auto names_it = [&](const auto& named) {
      const std::string& source = named.second.source.path;
      return named.second.entry.kind == EntryKind::data && is_within(source, tree_.build) &&
             is_script(source) && !paths_below(cmake, read_file(source)).empty();
    };
    if (is_file(cmake) && std::ranges::any_of(contents_.items(), names_it)) add_tool(cmake, true);
  }

  void report(Notes& notes) const {
    for (const auto& [problem, tests] : problems_) {
      notes.warnings.push_back(sformat("cannot relocate {}: {}", some_of(tests, 4), problem));
    }
  }

 private:
  [[nodiscard]] bool is_in_tree(const std::string& path) const {
    return std::ranges::any_of(tree_.spellings,
                               [&](const auto& top) { return is_within(normal_path(path), top); });
  }

  void add_named(const CtestTest& test, const std::string& path) {
    if (!path.starts_with('/') || is_in_tree(path) || !status_of(path) || is_the_hosts(path))
      return;
    const Strings& arguments = test.setup.arguments;
    if (is_file(path) && (status_of(path)->st_mode & 0111U) != 0 && !has_library_name(path)) {
      add_tool(path,
               path != test.program || !contains(arguments, "-E") || contains(arguments, "-P"));
    } else if (!matches_any({"/dev/*", "/proc/*", "/sys/*", "/etc/*", "/", "/tmp", "/var/tmp"},
                            path) &&
               !contents_.place_of(real_path(path))) {
      Strings& tests = problems_[sformat(
          "it names {}, which lies outside the project; add that with --data", path)];
      if (!contains(tests, test.name)) tests.push_back(test.name);
    }
  }

  void add_tool(const std::string& path, bool with_modules) {
    // This machine's would not fit, so the target's is used.
    if (!elf_files_.is_for_here() && !elf_files_.sysroot().holds(real_path(path)) &&
        cpu_of_program(path) == &own_cpu)
      return;
    // A program such as busybox goes by the name that it is started with.
    const std::string place = join_path(real_path(parent_of(path)), name_of(path));
    const bool is_cmake = name_of(path) == "cmake";
    const std::string real = is_cmake && tree_.cmake && is_file(tree_.cmake->value("CMAKE_COMMAND"))
                                 ? real_path(tree_.cmake->value("CMAKE_COMMAND"))
                                 : real_path(path);
    const std::string entry = layout::tools + (is_cmake ? real : place);
    if (contents_.find(entry) == nullptr) walker_.add(real, entry, Reason::tool);
    manifest_.paths.entries[path] = entry;
    if (is_cmake && with_modules && !std::exchange(has_modules_, true)) add_modules(real, entry);
  }

  // They are many, so they lie among the libraries, which are not unpacked anew for each run.
  void add_modules(const std::string& cmake, const std::string& entry) {
    for (const auto& modules : paths_matching(parent_of(cmake), "../share/cmake*/Modules")) {
      const std::string place = layout::tools + modules;
      const std::string shared = layout::system + real_path(modules);
      if (contents_.find(place) != nullptr) continue;
      contents_.add_link(place, relative_path(shared, parent_of(place)), {Reason::tool, entry});
      add_folder(real_path(modules), entry);
    }
  }

  void add_folder(const std::string& folder, const std::string& cause) {
    for (const auto& path : paths_matching(folder, "*")) {
      if (is_file(path)) contents_.add_system_file(path, EntryKind::data, {Reason::tool, cause});
      if (is_folder(path) && !read_link(path)) add_folder(path, cause);
    }
  }

  const CtestTree& tree_;
  Walker& walker_;
  const ElfFiles& elf_files_;
  FileSet& contents_;
  Manifest& manifest_;
  bool has_modules_ = false;
  std::map<std::string, Strings> problems_;  // Each with the tests that have it.
};

void report(const TreeFiles& files, Notes& notes) {
  const auto some = [](Strings paths) {
    for (auto& path : paths) path = shown_path(path);
    return some_of(paths, 3);
  };
  if (!files.stale.empty())
    notes.left_out.push_back(sformat("the output of earlier runs ({})", some(files.stale)));
  if (!files.unnamed.empty())
    notes.left_out.push_back(sformat("what no test names ({})", some(files.unnamed)));
  if (!files.unbuilt.empty()) {
    notes.warnings.push_back(
        sformat("the programs may be out of date, as {} changed after the last build; add --build",
                some(files.unbuilt)));
  }
}

}  // namespace

void add_ctest_files(const CtestTree& tree, const std::string& root, Walker& walker,
                     ElfFiles& elf_files, FileSet& contents, Manifest& manifest, Notes& notes) {
  const auto entry_of = [&](const std::string& real) {
    return normal_path(join_path(layout::root, relative_path(real, root)));
  };
  TreeFiles files = choose_tree_files(tree, elf_files);
  walker.pass_over(std::move(files.passed_over));
  for (const auto& top : {tree.source, tree.build}) {
    if (!top.empty()) walker.add(top, entry_of(top), Reason::project);
  }
  walker.finish();
  report(files, notes);
  for (const auto& spelling : tree.spellings)
    manifest.paths.entries[spelling] = entry_of(real_path(spelling));

  ToolPacker tools(tree, walker, elf_files, contents, manifest);
  for (const CtestTest& test : tree.tests) {
    if (test.setup.disabled) continue;
    tools.add_for(test);
    // CTest makes a working folder that is not there.
    const std::string folder = manifest.paths.entry_for(test.setup.folder);
    if (!folder.empty() && contents.find(folder) == nullptr) contents.add_folder(folder);
  }
  tools.add_for_scripts();
  tools.report(notes);
}

}  // namespace kpack
