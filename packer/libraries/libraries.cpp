#include "libraries/libraries.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "libraries/resolver.hpp"
#include "options/values.hpp"

namespace kpack {
namespace {

void check_one_cpu(const FileSet& files) {
  std::map<std::string, std::string> examples;
  bool any_foreign = false;
  for (const auto& [path, file] : files.info) {
    if (file.kind != EntryKind::program) continue;
    examples.emplace(file.elf->cpu, shown_path(file.elf->path));
    any_foreign |= file.elf->is_foreign;
  }
  if (!any_foreign) return;
  Strings parts;
  for (const auto& [cpu, path] : examples) parts.push_back(sformat("{} is for {}", path, cpu));
  if (parts.size() > 1) {
    throw Error("the programs are for more than one CPU: " + join(parts, ", and "),
                "a bundle is for one CPU, so leave the others out with --exclude");
  }
  throw Error(sformat("{}, and a bundle can only be for {} or {}", parts.front(), x86_64.name,
                      aarch64.name),
              "build the tests for one of those");
}

void warn_of_other_cpu(const ElfFiles& elf_files, const FileSet& files,
                       const Diagnostics& diagnostics) {
  const Cpu& opposite = &elf_files.cpu() == &own_cpu ? other_cpu : own_cpu;
  Strings paths;
  for (const auto& [path, elf] : elf_files.all()) {
    const auto place = files.place_of(path);
    if (!place || !is_within(*place, layout::root) ||
        (elf.type != ElfFile::Type::program && elf.type != ElfFile::Type::library))
      continue;
    if (!elf.is_foreign) return;
    if (elf.cpu == opposite.name) paths.push_back(shown_path(path));
  }
  if (paths.empty()) return;
  diagnostics.warn(
      sformat("the bundle is for {0}, and takes what is built for {1} as data: {2}; to pack for "
              "{1}, name a root for it with --sysroot",
              elf_files.cpu().name, opposite.name, some_of(paths, 3)));
}

// The lists of folders that a test puts on LD_LIBRARY_PATH, the last one first.
Strings library_paths_of(const SuiteSetup& setup) {
  Strings lists;
  for (const auto& [texts, before_value] :
       {std::pair{&setup.environment, '='}, {&setup.modifications, ':'}}) {
    for (const auto& text : *texts) {
      if (text.starts_with("LD_LIBRARY_PATH="))
        lists.insert(lists.begin(), text.substr(text.find(before_value) + 1));
    }
  }
  return lists;
}

// LD_LIBRARY_PATH as each program will have it. That of the tests which run the program comes
// first. Then come the other tests', since any test may start it, then --env's, and the caller's.
class LibraryPaths {
 public:
  LibraryPaths(const Options& options, const Sources& sources, const FileSet& files)
      : sources_(sources) {
    for (const TestSpec& test : sources.tests) {
      const Item* program = files.follow(test.suite.path);
      for (const auto& list : library_paths_of(test.suite.setup)) {
        add(list, shared_);
        if (program != nullptr) add(list, own_[program->entry.path]);
      }
    }
    add(variables_of(options)["LD_LIBRARY_PATH"], shared_);
    add(Environment::inherited().get("LD_LIBRARY_PATH").value_or(""), shared_);
  }

  std::string of(const std::string& program) {
    Strings lists = own_[program];
    for (const auto& list : shared_) add(list, lists);
    return sources_.with_top(join(lists, ":"));
  }

 private:
  static void add(const std::string& list, Strings& lists) {
    if (!list.empty() && !contains(lists, list)) lists.push_back(list);
  }

  const Sources& sources_;
  std::map<std::string, Strings> own_;
  Strings shared_;
};

// The packed Python's own libraries are plugins of the interpreter alone.
std::vector<Loaded> plugins_among(const FileSet& files, bool of_python) {
  std::vector<Loaded> plugins;
  for (const auto& [path, file] : files.info) {
    if (file.kind == EntryKind::library && layout::is_per_run(path) != of_python)
      plugins.push_back({file.elf, file.folder, nullptr, path});
  }
  return plugins;
}

// A project's trees may hold programs that cannot start in place either, such as a download for
// another system. Such a program must not stop the pack, unless a test's command names it.
bool is_bystander(const std::string& entry, const Sources& sources, const FileSet& files) {
  const Item* program = files.find(entry);
  return program->entry.reason == Reason::project &&
         std::ranges::none_of(sources.tests, [&](const TestSpec& test) {
           return files.follow(test.suite.path) == program ||
                  contains(join(test.suite.setup.arguments, " "), name_of(entry));
         });
}

void apply_host_library_flags(const Options& options, Strings names, Libraries& libraries,
                              const Logger& warn) {
  for (const HostNeed& need : libraries.host_needs) names.push_back(need.name);
  for (const auto& value : options.host_libraries) {
    const auto glob_and_version = split_host_library(value);
    const auto matches = [&](const std::string& name) {
      return matches_glob(glob_and_version.first, name);
    };
    for (HostNeed& need : libraries.host_needs) {
      if (matches(need.name)) need.oldest_version = glob_and_version.second;
    }
    if (std::ranges::any_of(names, matches)) continue;
    warn(
        sformat("--host-lib {} matches no library that could be left to the target; it must match "
                "a whole name, as 'libz.so*' does",
                shell_quote(glob_and_version.first)));
  }
}

// A library finds such a file from its own path, so the links on the way come too.
void add_traced_files(const TracedOpens& traced, FileSet& files) {
  for (const auto& [path, program] : traced.files) {
    if (files.find(layout::system + real_path(path)) != nullptr) continue;
    files.add_system_file(path, EntryKind::data, {Reason::traced, program});
    for (std::string folder = parent_of(path); folder.size() > 1; folder = parent_of(folder)) {
      const std::string above = real_path(parent_of(folder));
      if (!read_link(folder)) continue;
      files.add_link(BundlePath(layout::system + join_path(above, name_of(folder))),
                     relative_path(real_path(folder), above), {Reason::traced, program});
    }
  }
}

// The packed Python answers ctypes.util.find_library from this list.
void list_libraries_for_python(const LibrarySet& set, FileSet& files) {
  Strings names{"library"};
  for (const Binding& binding : set.bindings) {
    if (!contains(binding.name, "/") && matches_glob("lib*.so*", binding.name))
      names.push_back(binding.name);
  }
  const auto text = std::make_shared<const std::string>(join(names, "\t"));
  files.add_generated(BundlePath(layout::python) / "libraries", {.bytes = *text, .owner = text});
}

}  // namespace

Libraries resolve_libraries(const Options& options, const Sources& sources, const FileSet& files,
                            const TracedOpens& traced, const Diagnostics& diagnostics) {
  check_one_cpu(files);
  warn_of_other_cpu(*sources.elf_files, files, diagnostics);

  Libraries libraries{FileSet::on_top_of(files)};
  LibraryPaths library_paths(options, sources, files);
  LibraryResolver resolver(options, traced, *sources.elf_files, plugins_among(files, false),
                           libraries);
  for (const auto& [path, file] : files.info) {
    if (file.kind != EntryKind::program || file.elf->interpreter.empty()) continue;
    try {
      LibrarySet set = resolver.resolve(
          path, *file.elf, library_paths.of(path),
          layout::is_interpreter(path) ? plugins_among(files, true) : std::vector<Loaded>{});
      const auto same = std::ranges::find(libraries.sets, set);
      libraries.programs[path] = static_cast<std::size_t>(same - libraries.sets.begin());
      if (same == libraries.sets.end()) libraries.sets.push_back(std::move(set));
    } catch (const Error& error) {
      if (!is_bystander(path, sources, files)) throw;
      diagnostics.warn(sformat("{}; it is packed without its libraries, so if a test starts it, {}",
                               split(error.what(), "\n").front(), error.hint()));
    }
  }
  libraries.host_needs = resolver.host_needs();
  std::ranges::for_each(resolver.warnings(), diagnostics.warn);
  apply_host_library_flags(options, files.left_to_host, libraries, diagnostics.warn);
  add_traced_files(traced, libraries.files);
  if (sources.python.is_embedded()) {
    const auto set = libraries.programs.find(files.follow(layout::interpreter)->entry.path);
    list_libraries_for_python(
        set != libraries.programs.end() ? libraries.sets[set->second] : LibrarySet{},
        libraries.files);
  }
  return libraries;
}

}  // namespace kpack
