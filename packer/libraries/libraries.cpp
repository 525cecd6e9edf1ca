#include "libraries/libraries.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "libraries/extensions.hpp"
#include "libraries/glibc.hpp"
#include "libraries/kernel_headers.hpp"
#include "libraries/resolver.hpp"
#include "model/driver_files.hpp"
#include "model/libtool.hpp"
#include "options/options.hpp"

namespace kpack {
namespace {

void refuse_driver(bool is_driver, const std::string& path) {
  if (!is_driver) return;
  throw Error(sformat("--lib {} is part of the GPU driver, which is never packed", path),
              "leave it out: the target's own copy is used, since it must match the kernel there");
}

void add_lib_file(const std::string& path, const ElfFiles& elf_files, LibFlags& flags) {
  const ElfFile* elf = is_file(path) ? &elf_files.read(path) : nullptr;
  if (elf == nullptr || elf->type != ElfFile::Type::library || elf->is_foreign) {
    throw Error(sformat("--lib {} is not a shared library for {}", path, elf_files.cpu().name),
                "other files go with --data");
  }
  const std::string absolute = absolute_path(path);
  refuse_driver(is_driver_library(elf->soname) || is_driver_file(absolute, elf_files.sysroot()),
                path);
  for (const auto& name : {name_of(path), elf->soname, normal_path(absolute)}) {
    if (name.empty()) continue;
    const std::string& first = flags.files.emplace(name, absolute).first->second;
    if (&elf_files.read(first) == elf) continue;
    throw Error(
        sformat("two --lib files are both named {}: {} and {}", name, shown_path(first), path),
        "keep one, or pack them with --data and open them by their paths");
  }
}

LibFlags read_lib_flags(const Strings& values, const ElfFiles& elf_files) {
  LibFlags flags;
  for (const auto& typed : values) {
    const std::string whole = absolute_path(typed);
    const std::string value =
        elf_files.sysroot().holds(whole) ? elf_files.sysroot().resolve(whole) : typed;
    if (is_folder(value)) {
      flags.folders.push_back(real_path(value));
      continue;
    }
    refuse_driver(is_driver_library(name_of(value)), value);
    if (status_of(value)) {
      add_lib_file(value, elf_files, flags);
    } else if (!contains(value, "/") && has_library_name(value)) {
      flags.names.push_back(value);
    } else {
      throw os_error("find --lib", value, ENOENT);
    }
  }
  return flags;
}

void check_one_cpu(const FileSet& files) {
  std::map<std::string, std::string> examples;
  bool any_foreign = false;
  for (const auto& [path, file] : files.info) {
    if (file.kind != EntryKind::program || file.is_spare) continue;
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

// The LD_LIBRARY_PATH of each program. The folders of the tests that run the program come first.
// Then come the other tests', since any test may start it, then --env's, and the caller's.
struct LibraryPaths {
  std::map<std::string, Strings> own;  // By program.
  Strings shared;

  LibraryPaths(const Options& options, const Sources& sources, const FileSet& files) {
    // libtool's wrapper puts its folders before those of the test that starts the wrapper.
    for (const auto& [entry, file] : files.info) {
      if (file.kind != EntryKind::program) continue;
      if (const auto wrapper = LibtoolWrapper::of_program(file.elf->path))
        add(wrapper->library_path, own[entry]);
    }
    for (const TestSpec& test : sources.tests) {
      const Item* program = files.follow(test.suite.path);
      for (const auto& list : library_paths_of(test.suite.setup)) {
        add(list, shared);
        if (program != nullptr) add(list, own[program->entry.path]);
      }
    }
    add(variables_of(options)["LD_LIBRARY_PATH"], shared);
    add(Environment::inherited().get("LD_LIBRARY_PATH").value_or(""), shared);
  }

  std::string of(const std::string& program) {
    Strings lists = own[program];
    for (const auto& list : shared) add(list, lists);
    return join(lists, ":");
  }

  static void add(const std::string& list, Strings& lists) {
    if (!list.empty() && !contains(lists, list)) lists.push_back(list);
  }
};

// The packed Python's own libraries are plugins of the interpreter alone.
std::vector<Loaded> plugins_among(const FileSet& files, bool of_python) {
  std::vector<Loaded> plugins;
  for (const auto& [path, file] : files.info) {
    if (file.kind == EntryKind::library && layout::is_per_run(path) != of_python)
      plugins.push_back({file.elf, file.folder, nullptr, path, false, file.is_spare});
  }
  // Of two libraries with one name, the first answers a request for that name alone.
  std::ranges::stable_sort(plugins, {}, &Loaded::is_spare);
  return plugins;
}

// Warns about a bundle of only scripts and static programs, in which nothing was resolved.
void warn_of_unused_libraries(const Resolution& resolution, const Logger& warn) {
  const FileSet& files = resolution.result.files;
  for (const Loaded& plugin : resolution.plugins) {
    Strings needs = plugin.elf->needed;
    std::erase_if(needs, [](const auto& name) {
      return is_glibc_library(name) || name.starts_with("ld-linux");
    });
    if (needs.empty() || files.find(layout::python_starter) != nullptr) continue;
    warn(
        sformat("no packed program can open {}, and a program of the target's gets no packed "
                "library, so the target must supply {}",
                shown_path(plugin.elf->path), join(needs, ", ")));
  }
  if (!resolution.options.libraries.empty())
    warn("--lib has no effect, since no packed program is linked dynamically");
}

void warn_of_missing_libraries(const Resolution& resolution, const Logger& warn) {
  if (resolution.result.loads.empty()) return warn_of_unused_libraries(resolution, warn);
  for (const auto& [name, plugin] : resolution.unmet) {
    if (resolution.met.contains(name)) continue;
    warn(
        sformat("{} needs {}, which was not found; if a test opens it, add that library with --lib",
                plugin, name));
  }
  for (const auto& folder : resolution.named.folders) {
    if (resolution.folders_used.contains(folder)) continue;
    warn(
        sformat("no library that a program needs came from --lib {}; to pack what a test opens "
                "with dlopen, name the files",
                shown_path(folder)));
  }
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

// A library that stays out for one GPU library may have come for another.
std::vector<UnpackedLibrary> list_unpacked(const Resolution& resolution) {
  std::vector<UnpackedLibrary> unpacked;
  for (const auto& [names, reason] : resolution.unpacked) {
    const std::string& pattern = names.first;
    const auto matches = [&](const std::string& name) { return matches_glob(pattern, name); };
    if (std::ranges::none_of(resolution.met, matches))
      unpacked.push_back({pattern, names.second, reason});
  }
  return unpacked;
}

// Adds the data files that --trace saw. A library finds such a file relative to its own path, so
// the links on the way come too. It may also know the file's whole path, or list its folder.
void add_traced_files(const TracedOpens& traced, FileSet& files) {
  for (const auto& [folder, program] : traced.folders) {
    files.add_folder(BundlePath(layout::system + real_path(folder)));
    files.old_paths[folder] = layout::system + real_path(folder);
  }
  for (const auto& [program, paths] : traced.libraries) {
    for (const auto& path : paths) {
      const std::string entry = layout::system + real_path(path);
      if (!is_shared_folder(parent_of(path)) && files.find(entry) != nullptr)
        files.old_paths[path] = entry;
    }
  }
  for (const auto& [path, program] : traced.files) {
    files.old_paths[path] = layout::system + real_path(path);
    files.add_system_file(files.add_system_way(path, {Reason::traced, program}), EntryKind::data,
                          {Reason::traced, program});
  }
}

// On a host without these files, libc silently takes every zone for UTC.
void add_time_zones(const std::string& reader, const Sysroot& sysroot, FileSet& files) {
  const auto folder = try_real_path(sysroot.locate(layout::time_zones));
  if (!folder) return;
  const Provenance origin{Reason::time_zone, reader};
  const bool came_with_python = files.find(layout::system + *folder) != nullptr;
  for (const auto& path : came_with_python ? Strings{} : paths_matching(*folder, "*")) {
    // The first is this machine's own zone, and the others repeat all zones.
    if (contains(Strings{"localtime", "posix", "right"}, name_of(path))) continue;
    if (is_folder(path)) files.add_system_folder(real_path(path), origin);
    if (is_file(path)) files.add_system_file(path, EntryKind::data, origin);
  }
  if (files.find(layout::system + *folder) != nullptr)
    files.old_paths[layout::time_zones] = layout::system + *folder;
}

// The packed Python answers ctypes.util.find_library from this list.
void list_libraries_for_python(const LibrarySet& set, FileSet& files) {
  Strings names{"library"};
  for (const Binding& binding : set.bindings) {
    if (!contains(binding.name, "/") && matches_glob("lib*.so*", binding.name))
      names.push_back(binding.name);
  }
  files.add_text(BundlePath(layout::python) / "libraries", join(names, "\t"), {Reason::python});
}

}  // namespace

Libraries resolve_libraries(const Options& options, const Sources& sources, const FileSet& files,
                            const HeldNames& held, const TracedOpens& traced,
                            const Diagnostics& diagnostics) {
  check_one_cpu(files);
  warn_of_other_cpu(*sources.elf_files, files, diagnostics);

  Libraries libraries{FileSet::on_top_of(files)};
  LibraryPaths library_paths(options, sources, files);
  Resolution resolution{options,
                        held,
                        traced,
                        *sources.elf_files,
                        read_lib_flags(options.libraries, *sources.elf_files),
                        plugins_among(files, false),
                        libraries};
  for (const auto& [path, file] : files.info) {
    if (file.kind != EntryKind::program || file.elf->interpreter.empty()) continue;
    resolution.search.library_path = sources.with_top(library_paths.of(path));
    try {
      LibrarySet set = resolve_program(
          resolution, path, *file.elf,
          layout::is_interpreter(path) ? plugins_among(files, true) : std::vector<Loaded>{});
      const auto same = std::ranges::find(libraries.sets, set);
      libraries.programs[path] = static_cast<std::size_t>(same - libraries.sets.begin());
      if (same == libraries.sets.end()) libraries.sets.push_back(std::move(set));
    } catch (const Error& error) {
      // A project may hold a program that cannot start in place either, such as a download.
      if (!file.is_bystander) throw;
      if (file.is_spare) continue;
      diagnostics.warn(sformat("{}; it is packed without its libraries, so if a test starts it, {}",
                               split(error.what(), "\n").front(), error.hint()));
    }
  }
  if (sources.python.is_hosts) add_extension_libraries(resolution);
  for (const auto& path : files.compiler_libraries)
    libraries.files.add_system_file(path, EntryKind::library, {Reason::tool});
  for (const auto& named : resolution.host_needs) libraries.host_needs.push_back(named.second);
  warn_of_missing_libraries(resolution, diagnostics.warn);
  Strings left_to_host = files.left_to_host;
  left_to_host.insert(left_to_host.end(), resolution.not_guessed.begin(),
                      resolution.not_guessed.end());
  apply_host_library_flags(options, left_to_host, libraries, diagnostics.warn);
  libraries.unpacked = list_unpacked(resolution);
  add_kernel_headers(options, *sources.elf_files, held, libraries.files);
  add_traced_files(traced, libraries.files);
  if (held.has_time_zone || !traced.reader_of_time_zones.empty())
    add_time_zones(traced.reader_of_time_zones, sources.elf_files->sysroot(), libraries.files);
  if (sources.python.is_embedded()) {
    const auto set = libraries.programs.find(files.follow(layout::interpreter)->entry.path);
    list_libraries_for_python(
        set != libraries.programs.end() ? libraries.sets[set->second] : LibrarySet{},
        libraries.files);
  }
  return libraries;
}

}  // namespace kpack
