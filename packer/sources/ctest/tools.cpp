#include "sources/ctest/tools.hpp"

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

// These need more than their own file, or belong to the site. The target's are used.
bool is_the_hosts(const std::string& program) {
  return is_vendor_tool(name_of(program)) ||
         matches_any({"sh", "bash", "dash", "zsh", "env", "python*", "pytest*", "perl", "ruby",
                      "mpiexec*", "mpirun*", "srun", "valgrind*", "gdb"},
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

class ToolFinder {
 public:
  ToolFinder(const CtestTree& tree, Sources& sources)
      : tree_(tree),
        sources_(sources),
        cmake_(tree.cmake ? tree.cmake->value("CMAKE_COMMAND") : "") {}

  void add_for(const CtestTest& test) {
    if (needs_the_toolchain(test)) note(test, "it builds something, and the compiler stays behind");
    if (!is_in_tree(test.setup.folder) &&
        !matches_any({"/", "/tmp", "/var/tmp"}, test.setup.folder))
      note(test, sformat("it starts in {}, which lies outside the project", test.setup.folder));
    Strings texts = test.setup.texts();
    texts.front() = test.program;  // In place of the working folder.
    for (const auto& text : texts) {
      add_named(test, text.substr(text.starts_with('/') ? 0 : text.find('=') + 1));
      // A path that leaves the tree may also stand within a shell's command.
      for (const auto& top : contains(text, "/../") ? tree_.spellings : Strings{}) {
        for (const auto& path : paths_below(top, text)) add_named(test, path);
      }
    }
  }

  void finish(const Logger& warn) {
    // A script that CMake has configured may name CMake.
    if (is_file(cmake_)) add_tool(cmake_, true, cmake_);
    for (const auto& [problem, tests] : problems_)
      warn(sformat("cannot relocate {}: {}", some_of(tests, 4), problem));
  }

 private:
  void note(const CtestTest& test, const std::string& problem) {
    Strings& tests = problems_[problem];
    if (tests.empty() || tests.back() != test.name) tests.push_back(test.name);
  }

  [[nodiscard]] bool is_in_tree(const std::string& path) const {
    return std::ranges::any_of(tree_.spellings,
                               [&](const auto& top) { return is_within(normal_path(path), top); });
  }

  void add_named(const CtestTest& test, const std::string& path) {
    if (!path.starts_with('/') || is_in_tree(path) || !status_of(path) || is_the_hosts(path))
      return;
    const Strings& arguments = test.setup.arguments;
    const auto holds_it = [&](const Root& root) {
      return is_within(real_path(path), real_path(root.path));
    };
    if (is_file(path) && (status_of(path)->st_mode & 0111U) != 0 && !has_library_name(path)) {
      add_tool(path,
               path != test.program || !contains(arguments, "-E") || contains(arguments, "-P"));
    } else if (!matches_any({"/dev/*", "/proc/*", "/sys/*", "/etc/*", "/", "/tmp", "/var/tmp"},
                            path) &&
               std::ranges::none_of(sources_.roots, holds_it)) {
      note(test,
           sformat("it names {}, which lies outside the project; add that with --data", path));
    }
  }

  // `runs_scripts` is false for `cmake -E`, which needs none of CMake's modules.
  void add_tool(const std::string& path, bool runs_scripts, const std::string& only_if_named = {}) {
    const ElfFiles& elf_files = *sources_.elf_files;
    if (!seen_.emplace(path, runs_scripts).second) return;
    // This machine's program would not fit another CPU or root, so the target's is used.
    if (!elf_files.is_for_here() && !elf_files.sysroot().holds(real_path(path)) &&
        cpu_of_program(path) == &own_cpu)
      return;
    const bool is_cmake = name_of(path) == "cmake";
    const std::string real = real_path(is_cmake && is_file(cmake_) ? cmake_ : path);
    // A program such as busybox goes by the name that it is started with.
    const BundlePath entry(
        layout::tools + (is_cmake ? real : join_path(real_path(parent_of(path)), name_of(path))));
    sources_.tools.push_back({real, entry,
                              is_cmake && runs_scripts
                                  ? paths_matching(parent_of(real), "../share/cmake*/Modules")
                                  : Strings{},
                              only_if_named});
    sources_.aliases.entries[path] = entry;
  }

  const CtestTree& tree_;
  Sources& sources_;
  const std::string cmake_;
  std::set<std::pair<std::string, bool>> seen_;
  std::map<std::string, Strings> problems_;  // Each with the tests that have it.
};

}  // namespace

void add_ctest_tools(const CtestTree& tree, Sources& sources, const Logger& warn) {
  ToolFinder finder(tree, sources);
  for (const CtestTest& test : tree.tests) {
    if (!test.setup.disabled) finder.add_for(test);
  }
  finder.finish(warn);
}

}  // namespace kpack
