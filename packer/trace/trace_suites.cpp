#include "trace/trace_suites.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/library_search.hpp"
#include "gpu/driver.hpp"
#include "host/discovery.hpp"
#include "host/test_command.hpp"
#include "libraries/glibc.hpp"
#include "model/file_info.hpp"
#include "trace/tracer.hpp"

namespace kpack {
namespace {

constexpr unsigned seconds_for_a_suite = 1500;

// Every machine has its own of these.
bool belongs_to_the_host(const std::string& path) {
  return matches_any(
      {"/etc/*", "/run/*", "/var/lib/*", "/var/cache/*", "*/gconv/*", "/usr/*/locale/*",
       "/usr/share/zoneinfo/*", "/usr/lib/debug/*", "*/libnss_*", "*/terminfo/*", "/usr/lib/ssl/*",
       "*/__pycache__/*",
       // The plugins of the site's libraries and drivers.
       "*/openmpi/mca_*", "*/openmpi3/mca_*", "*/pmix/*", "*/ucx/lib*_*", "*/libfabric/lib*-fi.so*",
       "*/libibverbs/*", "*/hwloc/*", "*/pocl/*", "*/dri/*"},
      path);
}

Strings opencl_stems() {
  Strings names = opencl_drivers(Environment::inherited());
  for (auto& name : names) name = library_stem(name);
  return names;
}

class Sorter {
 public:
  Sorter(const Plan& plan, const PackOptions& options) : options_(options) {
    for (const Item& item : plan.items) {
      if (item.source.path.empty()) continue;
      packed_.emplace(item.source.path, &item.entry);
      traced_.there_before.insert(item.source.path);
      if (item.entry.kind == EntryKind::library && is_within(item.entry.path, layout::system)) {
        library_folders_.insert(parent_of(item.source.path));
      }
    }
  }

  // What a program of the host opens is the host's affair.
  void add(const std::string& program, const std::set<std::string>& paths) {
    const auto packed = packed_.find(program);
    if (packed == packed_.end()) return;
    std::map<std::string, const ElfFile*> libraries;
    for (const auto& path : paths) {
      if (matches_any({"/dev/*", "/proc/*", "/sys/*"}, path) || !is_file(path)) continue;
      const ElfFile* elf = examine_file(real_path(path), false, elf_files_).elf;
      if (elf != nullptr && elf->type == ElfFile::Type::library) {
        libraries.emplace(path, elf);
      } else if (!packed_.contains(real_path(path)) && !belongs_to_the_host(path)) {
        data_.emplace(path, packed->second->path);
      }
    }
    add_libraries(packed->second->path, libraries);
  }

  Traced finish(Notes& notes) && {
    Strings elsewhere;
    for (const auto& [path, program] : data_) {
      if (is_found_from_a_library(real_path(path))) {
        traced_.files.emplace(path, program);
      } else if (!contains(path, "/.")) {
        elsewhere.push_back(path);
      }
    }
    if (!elsewhere.empty()) {
      notes.warnings.push_back(
          sformat("the tests read files that are not packed, and that the target may lack: {}; "
                  "add those that they need with --data",
                  some_of(elsewhere)));
    }
    return std::move(traced_);
  }

 private:
  // What another library needs comes with that one, or stays behind with it.
  void add_libraries(const std::string& program, const std::map<std::string, const ElfFile*>& all) {
    std::set<std::string> needed;
    for (const auto& [path, elf] : all) {
      for (const auto& name : elf->needed) needed.insert(name_of(name));
    }
    for (const auto& [path, elf] : all) {
      if (needed.contains(name_of(path))) traced_.dependencies.emplace(name_of(path), path);
      const auto packed = packed_.find(elf->path);
      if (needed.contains(name_of(path)) || belongs_to_the_host(path) || is_glibc_library(path) ||
          is_driver_library(name_of(path)) || contains(opencl_drivers_, library_stem(path)) ||
          (packed != packed_.end() && layout::is_per_run(packed->second->path))) {
        continue;
      }
      traced_.libraries[program].insert(path);
      library_folders_.insert(parent_of(elf->path));
    }
  }

  // Only a path that a library makes from its own can lead to a packed file on the target.
  [[nodiscard]] bool is_found_from_a_library(const std::string& path) const {
    if (matches_any(options_.excludes, name_of(path)) || matches_any(options_.excludes, path))
      return false;
    return std::any_of(library_folders_.begin(), library_folders_.end(), [&](const auto& folder) {
      const bool of_system = contains(system_library_folders(), folder);
      const bool is_near = is_within(path, folder) ||
                           (!of_system && is_within(path, join_path(parent_of(folder), "share")));
      return is_near && !contains("/" + replace_all(relative_path(path, folder), "../", ""), "/.");
    });
  }

  const PackOptions& options_;
  const Strings opencl_drivers_ = opencl_stems();
  std::unordered_map<std::string, const Entry*> packed_;  // By source.
  std::set<std::string> library_folders_;
  std::map<std::string, std::string> data_;  // And the program that read each.
  ElfFiles elf_files_;
  Traced traced_;
};

Environment environment_in_place(const Manifest& manifest, const std::string& root,
                                 const PackOptions& options, const std::string& output) {
  std::string kernels = options.kernels.empty() ? output : real_path(options.kernels.front());
  if (!is_folder(kernels)) kernels = parent_of(kernels);
  return environment_for_tests(manifest, {root, kernels, output});
}

// "" if this machine lacks it, or if it is the target's Python, whose files are not ours to pack.
std::string program_in_place(const Suite& suite, const std::string& root, const PythonFacts& python,
                             const Environment& environment) {
  if (suite.uses_host_python()) return {};
  if (suite.path.empty()) return find_program(suite.interpreter.at(0), environment).value_or("");
  if (is_within(suite.path, layout::python)) {
    return join_path(parent_of(python.executable),
                     name_of(suite.path == layout::interpreter ? python.executable : suite.path));
  }
  return join_path(is_within(suite.path, layout::tools) ? "/" : root,
                   layout::inner_path(suite.path));
}

Command command_in_place(const Suite& suite, const std::string& root, const PythonFacts& python,
                         Environment environment) {
  const SuiteSetup& setup = suite.setup;
  const auto expand = [&](const std::string& text) {
    return replace_all(
        replace_all(text, join_path("${KPACK_ROOT}/..", layout::interpreter), python.executable),
        "${KPACK_ROOT}", root);
  };
  const std::string program = program_in_place(suite, root, python, environment);
  Command command{{program},
                  std::move(environment),
                  setup.folder.empty() ? parent_of(program) : expand(setup.folder)};
  for (const auto& argument : setup.arguments) command.arguments.push_back(expand(argument));
  if (suite.framework == pytest_framework().name) command.arguments.at(1) = "-mpytest";
  for (const auto& text : setup.environment) {
    command.environment.set(text.substr(0, text.find('=')),
                            expand(text.substr(text.find('=') + 1)));
  }
  command.environment.set("PWD", command.folder);
  return command;
}

}  // namespace

Traced trace_suites(const Plan& plan, const std::string& root, const PackOptions& options,
                    Notes& notes) {
  const ScratchFolder output;
  const Environment environment = environment_in_place(plan.manifest, root, options, output.path());
  Sorter sorter(plan, options);
  for (const Suite& suite : plan.manifest.suites) {
    if (suite.setup.disabled) continue;
    Command command = command_in_place(suite, root, plan.manifest.python, environment);
    if (command.arguments.front().empty()) continue;
    // LeakSanitizer stops threads by ptrace, and aborts if it cannot.
    command.environment.set("LSAN_OPTIONS", "detect_leaks=0");
    const Trace trace = trace_opens(command, seconds_for_a_suite);
    if (!trace.ending.exited_with(0) && !suite.setup.judging.will_fail) {
      notes.warnings.push_back(
          sformat("under --trace, {} {}, so it may not have opened all that it needs", suite.id,
                  trace.ending.describe()));
    }
    for (const auto& [opener, paths] : trace.opened) sorter.add(opener, paths);
  }
  return std::move(sorter).finish(notes);
}

}  // namespace kpack
