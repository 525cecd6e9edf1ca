#include "sources/projects.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

// Says whether the target's copy of `program` is used. These programs need more than their own
// file, or belong to the site.
bool is_left_to_target(const std::string& program) {
  return is_vendor_tool(name_of(program)) ||
         matches_any({"zsh", "env", "python*", "pytest*", "perl", "ruby", "mpiexec*", "mpirun*",
                      "srun", "valgrind*", "gdb"},
                     name_of(program));
}

bool needs_the_toolchain(const TestSpec& test) {
  const Strings& arguments = test.suite.setup.arguments;
  return matches_any({"*cc", "*c++", "*g++", "*cc-[0-9]*", "*++-[0-9]*", "clang*", "make", "gmake",
                      "ninja", "ctest", "meson"},
                     name_of(test.program)) ||
         (name_of(test.program) == "cmake" && !contains(arguments, "-E") &&
          !contains(arguments, "-P"));
}

class ToolFinder {
 public:
  ToolFinder(const Strings& spellings, Sources& sources, const std::string& cmake)
      : spellings_(spellings), sources_(sources), cmake_(cmake) {}

  void add_for(const TestSpec& test) {
    if (needs_the_toolchain(test)) note(test, "it builds something, and the compiler stays behind");
    if (!is_in_tree(test.suite.setup.folder) &&
        !matches_any({"/", "/tmp", "/var/tmp"}, test.suite.setup.folder)) {
      note(test,
           sformat("it starts in {}, which lies outside the project", test.suite.setup.folder));
    }
    Strings texts = test.suite.setup.texts();
    texts.front() = test.program;  // In place of the working folder.
    for (const auto& text : texts) {
      add_named(test, text.substr(text.starts_with('/') ? 0 : text.find('=') + 1));
      // A path that leaves the tree may also stand within a shell's command.
      for (const auto& top : contains(text, "/../") ? spellings_ : Strings{}) {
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
  void note(const TestSpec& test, const std::string& problem) {
    Strings& tests = problems_[problem];
    if (tests.empty() || tests.back() != test.suite.id) tests.push_back(test.suite.id);
  }

  [[nodiscard]] bool is_in_tree(const std::string& path) const {
    return std::ranges::any_of(spellings_,
                               [&](const auto& top) { return is_within(normal_path(path), top); });
  }

  void add_named(const TestSpec& test, const std::string& path) {
    if (!path.starts_with('/') || is_in_tree(path) || !status_of(path) || is_left_to_target(path))
      return;
    const Strings& arguments = test.suite.setup.arguments;
    const auto contains_path = [&](const Root& root) {
      return is_within(real_path(path), real_path(root.path));
    };
    if (is_file(path) && (status_of(path)->st_mode & 0111U) != 0 && !has_library_name(path)) {
      add_tool(path,
               path != test.program || !contains(arguments, "-E") || contains(arguments, "-P"));
    } else if (!matches_any({"/dev/*", "/proc/*", "/sys/*", "/etc/*", "/", "/tmp", "/var/tmp"},
                            path) &&
               std::ranges::none_of(sources_.roots, contains_path)) {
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
    Strings modules;
    if (is_cmake && runs_scripts)
      modules = paths_matching(parent_of(real), "../share/cmake*/Modules");
    sources_.tools.push_back({real, entry, modules, only_if_named});
    sources_.aliases.entries[path] = entry;
  }

  const Strings& spellings_;
  Sources& sources_;
  const std::string& cmake_;
  std::set<std::pair<std::string, bool>> seen_;
  std::map<std::string, Strings> problems_;  // Each with the tests that have it.
};

}  // namespace

void add_outside_tools(const std::vector<TestSpec>& tests, const Strings& spellings,
                       Sources& sources, const Logger& warn, const std::string& cmake) {
  ToolFinder finder(spellings, sources, cmake);
  for (const TestSpec& test : tests) {
    if (!test.suite.setup.disabled && test.unbuilt.empty()) finder.add_for(test);
  }
  finder.finish(warn);
}

void warn_of_unrun_files(const std::string& typed, const std::vector<TestSpec>& tests,
                         const Discovery& discovery) {
  const auto runs_python = [](const TestSpec& test) {
    return matches_any({"*python*", "*.py*", "*pytest*"},
                       test.program + " " + join(test.suite.setup.arguments, " "));
  };
  const std::string other = discovery.runs_unbuilt(real_path(typed));
  if (other.empty() || std::ranges::any_of(tests, runs_python)) return;
  discovery.diagnostics.warn(sformat(
      "{} has files for {} too, which no declared test runs; --plain packs those", typed, other));
}

void warn_of_changed_code(const std::string& source, const std::string& build_file,
                          std::int64_t built, const Logger& warn) {
  const Strings code{"*/" + build_file, "*.[chfFSs]", "*.cc",  "*.c[px][px]", "*.h[px][px]", "*.hh",
                     "*.cuh",           "*.inl",      "*.ipp", "*.asm",       "*.[fF]90"};
  Strings changed;
  for (const auto& path : plain_files_below(source)) {
    if ((is_gpu_source(path) || matches_any(code, path)) &&
        modified_at(status_of(path).value()) > built)
      changed.push_back(shown_path(path));
  }
  if (changed.empty()) return;
  warn(sformat("the programs may be out of date, as {} changed after the last build; add --build",
               some_of(changed, 3)));
}

}  // namespace kpack
