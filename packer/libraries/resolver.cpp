#include "libraries/resolver.hpp"

#include <algorithm>
#include <deque>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/versions.hpp"
#include "gpu/architecture.hpp"
#include "gpu/known_libraries.hpp"
#include "host/installed_library.hpp"
#include "libraries/glibc.hpp"
#include "libraries/locales.hpp"
#include "libraries/root_check.hpp"
#include "libraries/site_libraries.hpp"
#include "options/values.hpp"

namespace kpack {
namespace {

Binding::Match match_for(const std::string& folder, const Strings& rpath) {
  const bool by_rpath = std::any_of(rpath.begin(), rpath.end(), [&](const std::string& other) {
    return normal_path(other) == normal_path(folder);
  });
  return by_rpath ? Binding::Match::always : Binding::Match::by_search;
}

Error not_found(const std::string& name, const Loaded& requester, const Strings& places) {
  std::string text =
      sformat("{} needs {}, which was not found", shown_path(requester.elf->path), name);
  for (const Loaded* at = requester.parent; at != nullptr; at = at->parent) {
    text += "\n  loaded by: " + shown_path(at->elf->path);
  }

  return Error(sformat("{}\n  looked in: {}", text, join(places, ", ")),
               sformat("add its folder with --lib, or leave it to the target with --host-lib {}",
                       shell_quote(library_stem(name) + ".so*")));
}

// The warnings for a bundle of only scripts and static programs, in which nothing was resolved.
Strings warnings_without_programs(const std::vector<Loaded>& plugins, const Options& options) {
  Strings warnings;
  for (const Loaded& plugin : plugins) {
    Strings needs = plugin.elf->needed;
    std::erase_if(needs, [](const auto& name) {
      return is_glibc_library(name) || name.starts_with("ld-linux");
    });
    if (needs.empty()) continue;
    warnings.push_back(
        sformat("no packed program can open {}, and a program of the target's gets no packed "
                "library, so the target must supply {}",
                shown_path(plugin.elf->path), join(needs, ", ")));
  }
  if (!options.libraries.empty()) {
    warnings.emplace_back("--lib has no effect, since no packed program is linked dynamically");
  }
  return warnings;
}

}  // namespace

struct LibraryResolver::Process {
  // A library that is missing is an error at the start and for --lib, and a warning for a plugin or
  // a companion. For a spare part of glibc it is nothing: that part does not load in place either.
  enum class Stage { start, spare, named, companion, plugin };

  Bindings bindings;
  Stage stage = Stage::start;
  std::deque<Loaded> objects;   // The program is the first.
  std::set<std::string> names;  // The names that ld.so would find loaded already.

  std::string libc;
  LibrarySet set;
  ProgramLoads loads;
  std::set<std::string> ours;  // The entries for which no copy of the host's may stand in.
};

LibraryResolver::LibraryResolver(const Options& options, const TracedOpens& traced,
                                 const ElfFiles& elf_files, std::vector<Loaded> plugins,
                                 Libraries& result)
    : options_(options),
      traced_(traced),
      elf_files_(elf_files),
      sysroot_(elf_files.sysroot()),
      result_(result),
      files_(result.files),
      host_globs_(host_library_globs(options)),
      named_(read_lib_flags(options.libraries, elf_files)),
      search_(named_.folders, elf_files),
      plugins_(std::move(plugins)) {}

LibrarySet LibraryResolver::resolve(const std::string& entry, const ElfFile& program,
                                    const std::string& library_path,
                                    const std::vector<Loaded>& own_plugins) {
  search_.library_path = library_path;
  Process process{Bindings(files_)};
  process.objects.push_back({&program, parent_of(program.path), nullptr, entry});
  add_loader(process);
  load_needs(process, 0);
  if (!sysroot_.folder().empty()) check_fits_root(process.objects, sysroot_);

  process.stage = Process::Stage::spare;
  add_rest_of_glibc(process);
  process.stage = Process::Stage::named;
  add_named_libraries(process);
  process.stage = Process::Stage::companion;
  add_traced(process);
  add_companions(process, 0);
  process.stage = Process::Stage::plugin;
  std::vector<Loaded> plugins = plugins_;
  plugins.insert(plugins.end(), own_plugins.begin(), own_plugins.end());
  add_plugins(process, plugins);
  // Python code opens such a library by its path, before what needs it.
  for (const Loaded& plugin : own_plugins) met_.insert(plugin.elf->soname);
  bind_plugin_names(process);

  add_locale_data(process);
  process.set.bindings = process.bindings.list();
  mark_site_libraries(process.objects, process.ours, process.set.bindings);
  result_.loads[entry] = std::move(process.loads);
  return process.set;
}

std::vector<HostNeed> LibraryResolver::host_needs() const {
  std::vector<HostNeed> needs;
  needs.reserve(host_needs_.size());
  for (const auto& named : host_needs_) needs.push_back(named.second);
  return needs;
}

void LibraryResolver::add_loader(Process& process) {
  const Loaded& program = process.objects.front();
  const std::string& loader = program.elf->interpreter;
  if (!name_of(loader).starts_with("ld-linux") && !matches_glob("ld-2.*.so", name_of(loader))) {
    throw Error(sformat("{} is not built for glibc: its loader is {}",
                        shown_path(program.elf->path), loader),
                "link it with glibc, or statically; the bundle will still run on a musl host");
  }
  const std::string path = sysroot_.locate(loader);
  if (!is_file(path) || elf_files_.read(path).is_foreign) {
    throw Error(
        sformat("{} needs the loader {}, which was not found{}", shown_path(program.elf->path),
                loader, sysroot_.folder().empty() ? "" : " in " + sysroot_.folder()),
        sformat("pack where the program runs, or give --sysroot a root with its libraries for {}",
                elf_files_.cpu().name));
  }
  const std::string real = real_path(path);
  process.set.loader =
      files_.add_system_file(real, EntryKind::library, {Reason::interpreter, program.entry});
  process.names = {loader, elf_files_.read(real).soname};
  process.libc = sysroot_.resolve(join_path(parent_of(real), "libc.so.6"));
}

void LibraryResolver::add_rest_of_glibc(Process& process) {
  process.set.glibc_version = glibc_version(process.libc, elf_files_.cpu());
  const Loaded& program = process.objects.front();
  if (process.set.glibc_version.empty()) {
    throw Error(
        sformat("the libc of {}, {}, is not glibc", shown_path(program.elf->path), process.libc),
        "link it with glibc, or statically");
  }
  const std::size_t first = process.objects.size();
  for (const auto& name : glibc_libraries()) {
    const std::string path = sysroot_.resolve(join_path(parent_of(process.libc), name));
    if (!process.names.contains(name) && is_file(path)) {
      load(process, name, path, program, Reason::glibc);
    }
  }
  // glibc opens libgcc_s for pthread_cancel, pthread_exit and backtrace.
  const std::string unwinder = "libgcc_s.so.1";
  if (!process.names.contains(unwinder) && !matches_any(host_globs_, unwinder)) {
    if (const auto path = search_.find(unwinder, program)) {
      load(process, unwinder, *path, program, Reason::glibc);
    }
  }
  load_needs(process, first);
}

void LibraryResolver::add_named_libraries(Process& process) {
  const Loaded& program = process.objects.front();
  const std::size_t first = process.objects.size();
  for (const auto& [name, path] : named_.files) {
    if (!process.bindings.has(name)) load(process, name, path, program, Reason::lib);
  }
  for (const auto& name : named_.names) {
    if (process.bindings.has(name)) continue;
    const auto path = search_.find(name, program);
    if (!path) {
      throw Error(sformat("--lib {} was not found\n  looked in: {}", name,
                          join(search_.places_searched(name, program), ", ")),
                  "give its whole path");
    }
    load(process, name, *path, program, Reason::lib);
  }
  load_needs(process, first);
}

void LibraryResolver::add_traced(Process& process) {
  const Loaded& program = process.objects.front();
  const auto traced = traced_.libraries.find(program.entry);
  if (traced == traced_.libraries.end()) return;
  for (const auto& path : traced->second) {
    // Two plugins in two folders may have one name.
    const bool is_taken = process.names.contains(name_of(path));
    const auto is_it = [&](const Loaded& object) { return object.elf == &elf_files_.read(path); };
    if (std::none_of(process.objects.begin(), process.objects.end(), is_it)) {
      open(process, is_taken ? path : name_of(path), path, program, Reason::traced);
    }
  }
}

void LibraryResolver::add_companions(Process& process, std::size_t first) {
  for (std::size_t i = first; i < process.objects.size(); ++i) {
    const Loaded& owner = process.objects[i];
    for (const auto& [name, path, aliases] : companions_of(owner)) {
      if (!process.names.contains(name)) open(process, name, path, owner, Reason::companion);
      const auto bound = process.bindings.path_of(name);
      for (const auto& alias : bound ? aliases : Strings{}) process.bindings.add({alias, *bound});
    }
  }
}

const std::vector<Companion>& LibraryResolver::companions_of(const Loaded& owner) {
  const auto [known, is_new] = companions_.try_emplace(owner.elf);
  if (!is_new) return known->second;
  const auto find = [&](const std::string& name) { return search_.find(name, owner); };
  for (Companion& companion : find_companions(*owner.elf, find, sysroot_)) {
    if (companion.path.empty()) {
      unmet_.emplace(companion.name, shown_path(owner.elf->path));
    } else if (is_side_file_wanted(companion.name, options_.architectures)) {
      known->second.push_back(std::move(companion));
    } else {
      result_.narrowed.insert(owner.elf);
    }
  }
  return known->second;
}

// Any program may open any plugin, and no plugin can count on another's having been opened.
void LibraryResolver::add_plugins(Process& process, const std::vector<Loaded>& plugins) {
  const std::set<std::string> names = process.names;
  std::set<const ElfFile*> loaded;
  for (const Loaded& object : process.objects) loaded.insert(object.elf);
  for (const Loaded& plugin : plugins) {
    process.bindings.add_spellings(join_path(plugin.origin, name_of(plugin.elf->path)),
                                   plugin.entry);
    if (loaded.contains(plugin.elf)) continue;
    const std::size_t first = process.objects.size();
    Loaded& opened = process.objects.emplace_back(plugin);
    opened.parent = &process.objects.front();
    opened.is_opened = true;
    process.ours.insert(plugin.entry);
    process.loads.on_request.push_back(plugin.entry);
    process.names = names;
    process.names.insert(plugin.elf->soname);
    load_needs(process, first);
    add_companions(process, first);
  }
}

// dlopen("libplugin.so") may rely on a RUNPATH or LD_LIBRARY_PATH that names the build tree.
void LibraryResolver::bind_plugin_names(Process& process) {
  if (plugins_.empty()) return;
  for (const Loaded& object : process.objects) {
    if (is_glibc_library(object.elf->soname)) continue;
    for (const auto& folder : search_.own_folders(object)) {
      const Strings& paths = plugins_in(folder);
      if (paths.empty()) continue;
      const Binding::Match match = match_for(folder, search_.rpath_folders(object));
      for (const auto& path : paths) {
        process.bindings.add(
            {.name = name_of(path), .path = path, .match = match, .requester = object.entry});
      }
    }
  }
}

// The entries of the libraries in a folder of the build machine, links included.
const Strings& LibraryResolver::plugins_in(const std::string& folder) {
  const auto [known, is_new] = plugins_by_folder_.try_emplace(folder);
  const auto place = is_new ? files_.place_of(try_real_path(folder).value_or("")) : std::nullopt;
  if (!place) return known->second;
  for (const auto& name : try_list_folder(folder)) {
    const Item* file = files_.follow(*place / name);
    if (file != nullptr && file->entry.kind == EntryKind::library)
      known->second.push_back(*place / name);
  }
  return known->second;
}

void LibraryResolver::add_locale_data(Process& process) {
  const auto user =
      std::find_if(process.objects.begin(), process.objects.end(), [](const Loaded& object) {
        return object.elf->uses_locales && !is_glibc_library(object.elf->soname);
      });
  if (user == process.objects.end()) return;
  process.set.uses_locales = true;
  process.set.gconv = add_gconv(process.libc, sysroot_, {Reason::locale, user->entry}, files_);
  add_locales(sysroot_, {Reason::locale, user->entry}, files_);
}

void LibraryResolver::load_needs(Process& process, std::size_t first) {
  for (std::size_t i = first; i < process.objects.size(); ++i) {
    for (const auto& name : process.objects[i].elf->needed) need(process, name, process.objects[i]);
  }
}

void LibraryResolver::need(Process& process, const std::string& name, const Loaded& requester) {
  if (process.names.contains(name)) return;
  if (process.stage == Process::Stage::start && process.set.sanitizer.empty() &&
      matches_any({"lib[alt]san.so*", "libclang_rt.*san*"}, name)) {
    process.set.sanitizer = name;
  }
  const auto named = named_.files.find(name);
  if (named != named_.files.end()) {
    return load(process, name, named->second, requester, Reason::needed);
  }
  auto path = search_.find(name, requester);
  // The program may have opened the library first, by its path.
  const auto traced = traced_.dependencies.find(name);
  if (!path && traced != traced_.dependencies.end()) path = traced->second;
  if (is_left_to_host(name_of(name), path, requester)) {
    if (process.stage == Process::Stage::start) process.loads.from_host.push_back(name_of(name));
  } else if (path) {
    load(process, name, *path, requester, Reason::needed);
  } else if (process.stage >= Process::Stage::companion) {
    unmet_.emplace(name, shown_path(requester.elf->path));
  } else if (process.stage != Process::Stage::spare) {
    throw not_found(name, requester, search_.places_searched(name, requester));
  }
}

bool LibraryResolver::is_left_to_host(const std::string& name,
                                      const std::optional<std::string>& path,
                                      const Loaded& requester) {
  const auto take = [&](const std::string& each) {
    const bool is_driver = is_driver_library(each);
    if (each.empty() || is_glibc_library(each) || !(is_driver || matches_any(host_globs_, each)))
      return false;
    leave_to_host(is_driver ? HostNeed::Kind::driver : HostNeed::Kind::library, each, requester);
    return true;
  };
  if (take(name) || (path && take(elf_files_.read(*path).soname))) return true;
  if (options_.flavour != "lean" || toolkit_library(name) == nullptr ||
      contains(named_.names, name) || (path && files_.place_of(real_path(*path))))
    return false;
  if (path) folders_used_.insert(parent_of(*path));
  // A library promises only to run what was built against itself, or against an older version.
  std::string& oldest = leave_to_host(HostNeed::Kind::toolkit, name, requester).oldest_version;
  oldest = std::max(oldest, path ? major_and_minor(examine_installed(*path).version) : "",
                    is_older_version);
  return true;
}

HostNeed& LibraryResolver::leave_to_host(HostNeed::Kind kind, const std::string& name,
                                         const Loaded& requester) {
  return host_needs_.emplace(name, HostNeed{kind, name, layout::short_name(requester.entry)})
      .first->second;
}

void LibraryResolver::open(Process& process, const std::string& name, const std::string& path,
                           const Loaded& requester, Reason reason) {
  if (is_left_to_host(name_of(name), path, requester)) {
    if (reason == Reason::traced) process.loads.from_host.push_back(name_of(name));
    return;
  }
  const std::size_t first = process.objects.size();
  load(process, name, path, requester, reason);
  load_needs(process, first);
}

void LibraryResolver::load(Process& process, const std::string& name, const std::string& path,
                           const Loaded& requester, Reason reason) {
  const ElfFile& elf = elf_files_.read(path);
  if (elf.type != ElfFile::Type::library || elf.is_foreign) {
    throw Error(
        sformat("{} needs {}, but {} is not a shared library for {}",
                shown_path(requester.elf->path), name, shown_path(path), elf_files_.cpu().name),
        "remove that file, or name the right one with --lib");
  }
  const bool of_glibc = is_glibc_library(elf.soname);
  const bool at_start = process.stage == Process::Stage::start;
  const Provenance origin{of_glibc ? Reason::glibc : reason,
                          reason == Reason::lib ? "" : requester.entry};
  Binding binding{name, of_glibc ? files_.add_system_file(path, EntryKind::library, origin)
                                 : pack(path, origin)};
  if (of_glibc) binding.group = at_start ? Binding::Group::glibc : Binding::Group::glibc_spare;
  binding.version = compiler_runtime_version(name, path, elf_files_.cpu());

  if (elf.soname == "libc.so.6") process.libc = path;
  if (at_start && !of_glibc) process.set.tls_bytes += elf.tls_bytes;
  process.objects.push_back(
      {&elf, parent_of(path), &requester, binding.path, reason != Reason::needed});
  if (reason == Reason::lib) process.loads.on_request.push_back(binding.path);
  if (at_start || reason == Reason::traced) process.loads.at_start.push_back(binding.path);
  if (reason == Reason::lib || named_.files.contains(name) || contains(named_.names, name) ||
      contains(named_.folders, parent_of(path)) || layout::is_per_run(binding.path)) {
    process.ours.insert(binding.path);
  }
  process.names.insert({name, elf.soname});
  met_.insert({name, elf.soname});
  folders_used_.insert(parent_of(path));

  if (!of_glibc && binding.version.empty()) {  // The target decides which file the others are.
    if (!contains(name, "/"))
      binding.match = match_for(parent_of(path), search_.rpath_folders(requester));
    for (const auto& source : library_names_.of(path)) {
      process.bindings.add_spellings(sysroot_.inner(source), binding.path);
    }
  }
  if (process.stage == Process::Stage::plugin) binding.requester = requester.entry;
  process.bindings.add(std::move(binding));
}

// A library that lies among the tests is loaded from there, so that a process never has it twice.
std::string LibraryResolver::pack(const std::string& path, const Provenance& origin) {
  if (const auto folder = files_.place_of(real_path(parent_of(path)))) {
    std::string place = join_path(*folder, name_of(path));
    const Item* file = files_.follow(place);
    if (file != nullptr && file->source.path == real_path(path)) return place;
  }
  if (auto place = files_.place_of(real_path(path))) return *place;
  return files_.add_system_file(path, EntryKind::library, origin);
}

Strings LibraryResolver::warnings() const {
  if (result_.loads.empty()) return warnings_without_programs(plugins_, options_);
  Strings warnings;
  for (const auto& [name, plugin] : unmet_) {
    if (met_.contains(name)) continue;
    warnings.push_back(
        sformat("{} needs {}, which was not found; if a test opens it, add that library with --lib",
                plugin, name));
  }
  for (const auto& folder : named_.folders) {
    if (folders_used_.contains(folder)) continue;
    warnings.push_back(
        sformat("no library that a program needs came from --lib {}; to pack what a test opens "
                "with dlopen, name the files",
                shown_path(folder)));
  }
  return warnings;
}

}  // namespace kpack
