#include "libraries/resolver.hpp"

#include <algorithm>
#include <deque>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/system_libraries.hpp"
#include "files/tools.hpp"
#include "gpu/known_libraries.hpp"
#include "libraries/bindings.hpp"
#include "libraries/by_name.hpp"
#include "libraries/glibc.hpp"
#include "libraries/search.hpp"
#include "model/driver_files.hpp"
#include "options/options.hpp"

namespace kpack {
namespace {

Binding::Match match_for(const std::string& folder, const Strings& rpath) {
  const bool by_rpath = std::ranges::any_of(
      rpath, [&](const auto& other) { return normal_path(other) == normal_path(folder); });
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

// Whether a plugin's need of the library `missing` earns no warning. A vendor ships a plugin for
// each MPI and each network, and most machines can load only a few. Likewise, a package may have a
// module for an add-on to a toolkit library, as libfoo_extra is to libfoo.
bool is_for_other_setups(const Loaded& plugin, const std::string& missing) {
  if (!plugin.is_opened || toolkit_library(missing) != nullptr) return false;
  const bool is_add_on = toolkit_library(missing.substr(0, missing.find('_'))) != nullptr;
  return is_vendors_library(*plugin.elf) || (is_add_on && !layout::is_the_users(plugin.entry));
}

// Simulates the process of one program, and packs each library that the process loads.
class ProcessSimulator {
 public:
  explicit ProcessSimulator(Resolution& shared) : shared_(shared) {}

  LibrarySet resolve(const std::string& entry, const ElfFile& program,
                     const std::vector<Loaded>& own_plugins) {
    const FileInfo* info = files_.info_of(entry);
    objects_.push_back({&program, parent_of(program.path), nullptr, entry, false,
                        info != nullptr && info->is_spare});
    add_loader();
    load_needs(0);
    if (!sysroot_.folder().empty()) check_fits_root(objects_, sysroot_);

    phase_ = Phase::rest_of_glibc;
    add_rest_of_glibc();
    // A shared program, such as a compiler, cannot depend on the files of one run.
    if (is_packed_shell(entry) || !layout::is_per_run(entry)) {
      phase_ = Phase::companion;
      add_companions(0);
      return finish();
    }
    phase_ = Phase::named;
    add_named_libraries();
    phase_ = Phase::companion;
    add_traced();
    add_companions(0);
    phase_ = Phase::plugin;
    add_plugins(own_plugins);
    // Python code opens such a library by its path, before the libraries that need it.
    for (const Loaded& plugin : own_plugins) shared_.met.insert(plugin.elf->soname);
    bind_plugin_names();
    add_libraries_by_name();
    shared_.result.loads[entry] = std::move(loads_);
    return finish();
  }

 private:
  LibrarySet finish() {
    add_locale_data();
    set_.bindings = bindings_.list();
    for (const Binding& binding : set_.bindings) set_.left_out.erase(binding.name);
    mark_site_libraries(objects_, ours_, set_.bindings);
    for (const Loaded& object : objects_) {
      if (is_glibc_library(object.elf->soname)) continue;
      set_.looks_up_users |= object.elf->looks_up_users;
      set_.needs_executable_stack |= object.parent != nullptr && object.elf->needs_executable_stack;
    }
    return set_;
  }

  void add_loader() {
    const Loaded& program = objects_.front();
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
    set_.loader =
        files_.add_system_file(real, EntryKind::library, {Reason::interpreter, program.entry});
    names_ = {loader, elf_files_.read(real).soname};
    libc_ = sysroot_.resolve(join_path(parent_of(real), "libc.so.6"));
  }

  void add_rest_of_glibc() {
    set_.glibc_version = glibc_version(libc_, elf_files_.cpu());
    const Loaded& program = objects_.front();
    if (set_.glibc_version.empty()) {
      throw Error(sformat("the libc of {}, {}, is not glibc", shown_path(program.elf->path), libc_),
                  "link it with glibc, or statically");
    }
    const std::size_t first = objects_.size();
    for (const auto& name : glibc_libraries()) {
      const std::string path = sysroot_.resolve(join_path(parent_of(libc_), name));
      if (!names_.contains(name) && is_file(path)) {
        load(name, path, program, Reason::glibc);
      }
    }
    // glibc opens libgcc_s for pthread_cancel, pthread_exit and backtrace.
    const std::string unwinder = "libgcc_s.so.1";
    if (!names_.contains(unwinder) && !matches_any(host_globs_, unwinder)) {
      if (const auto path = search_.find(unwinder, program)) {
        load(unwinder, *path, program, Reason::glibc);
      }
    }
    load_needs(first);
  }

  void add_named_libraries() {
    const Loaded& program = objects_.front();
    const std::size_t first = objects_.size();
    for (const auto& [name, path] : shared_.named.files) {
      if (!bindings_.has(name)) load(name, path, program, Reason::lib);
    }
    for (const auto& name : shared_.named.names) {
      if (bindings_.has(name)) continue;
      const auto path = search_.find(name, program);
      if (!path) {
        throw Error(sformat("--lib {} was not found\n  looked in: {}", name,
                            join(search_.places_searched(name, program), ", ")),
                    "give its whole path");
      }
      if (is_driver_file(*path, sysroot_)) {
        throw Error(
            sformat("--lib {} lies in the GPU driver's folder, and the driver is never packed",
                    name),
            "leave it out: the target's own copy is used");
      }
      load(name, *path, program, Reason::lib);
    }
    load_needs(first);
  }

  void add_traced() {
    const Loaded& program = objects_.front();
    const auto traced = shared_.traced.libraries.find(program.entry);
    if (traced == shared_.traced.libraries.end()) return;
    for (const auto& path : traced->second) {
      // Two plugins in two folders may have one name.
      const bool is_taken = names_.contains(name_of(path));
      if (std::ranges::find(objects_, &elf_files_.read(path), &Loaded::elf) == objects_.end()) {
        open(is_taken ? path : name_of(path), path, program, Reason::traced);
      }
    }
  }

  // An owner may never open its companions, so they must not answer for another object that would
  // find a library of the same name elsewhere.
  void add_companions(std::size_t first) {
    const std::set<std::string> names = names_;
    const std::size_t first_companion = objects_.size();
    binds_for_requester_ = true;
    for (std::size_t i = first; i < objects_.size(); ++i) {
      const Loaded& owner = objects_[i];
      const Companions& companions = shared_.companions.of(owner);
      if (companions.is_narrowed) shared_.result.narrowed.insert(owner.elf);
      for (const auto& [name, reason] : companions.unpacked) note_unpacked(name, owner, reason);
      for (const auto& [name, path, aliases] : companions.to_pack) {
        if (path.empty()) {
          note_unmet(name, owner);
          continue;
        }
        if (!names_.contains(name)) open(name, path, owner, Reason::companion);
        const auto bound = bindings_.path_of(name);
        for (const auto& alias : bound ? aliases : Strings{}) bindings_.add({alias, *bound});
      }
    }
    for (std::size_t i = first_companion; i < objects_.size(); ++i) {
      for (const auto& name : {objects_[i].elf->soname, name_of(objects_[i].entry)})
        companions_.emplace(name, objects_[i].elf);
    }
    binds_for_requester_ = false;
    names_ = names;
  }

  // Any program may open any plugin, and no plugin can count on another's having been opened.
  void add_plugins(const std::vector<Loaded>& own_plugins) {
    std::vector<Loaded> plugins = shared_.plugins;
    plugins.insert(plugins.end(), own_plugins.begin(), own_plugins.end());
    const std::set<std::string> names = names_;
    std::set<const ElfFile*> loaded;
    for (const Loaded& object : objects_) loaded.insert(object.elf);
    for (const Loaded& plugin : plugins) {
      bindings_.add_spellings(join_path(plugin.origin, name_of(plugin.elf->path)), plugin.entry);
      // A toolkit's library is opened by the name of a link to it.
      for (const auto& link :
           is_mirrored(plugin) ? shared_.library_names.of(plugin.elf->path) : Strings{})
        bindings_.add_spellings(link, plugin.entry);
      if (loaded.contains(plugin.elf)) continue;
      const std::size_t first = objects_.size();
      Loaded& opened = objects_.emplace_back(plugin);
      opened.parent = &objects_.front();
      opened.is_opened = true;
      ours_.insert(plugin.entry);
      loads_.on_request.push_back(plugin.entry);
      names_ = names;
      names_.insert(plugin.elf->soname);
      try {
        load_needs(first);
      } catch (const Error&) {
        if (!plugin.is_spare) throw;  // It would not load in place either.
      }
      add_companions(first);
    }
    names_ = names;
  }

  [[nodiscard]] bool is_mirrored(const Loaded& plugin) const {
    return files_.find(plugin.entry)->entry.reason == Reason::tool;
  }

  void add_libraries_by_name() {
    if (std::ranges::none_of(objects_, can_open_libraries)) return;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      FoundByName found = find_by_name(objects_[i], shared_);
      set_.left_out.merge(found.left_out);
      for (const auto& [name, path] : found.to_pack) {
        const bool has_own_copy = differs_from_companion(name, path, objects_[i]);
        if ((bindings_.has(name) && !has_own_copy) || names_.contains(name)) continue;
        const std::size_t first = objects_.size();
        open(name, path, objects_[i], Reason::by_name);
        add_companions(first);
      }
    }
  }

  // Whether the search of `holder` itself leads to another file than a companion's.
  bool differs_from_companion(const std::string& name, const std::string& path,
                              const Loaded& holder) {
    const auto companion = companions_.find(name);
    if (companion == companions_.end() || companion->second == &elf_files_.read(path)) return false;
    return layout::is_the_users(holder.entry) ||
           match_for(parent_of(path), search_.own_folders(holder)) == Binding::Match::always;
  }

  // dlopen("libplugin.so") may rely on a RUNPATH or LD_LIBRARY_PATH that names the build tree.
  void bind_plugin_names() {
    if (shared_.plugins.empty()) return;
    for (const Loaded& object : objects_) {
      if (is_glibc_library(object.elf->soname)) continue;
      for (const auto& folder : search_.own_folders(object)) {
        const Strings& paths = plugins_in(folder);
        if (paths.empty()) continue;
        const Binding::Match match = match_for(folder, search_.rpath_folders(object));
        for (const auto& path : paths) {
          bindings_.add(
              {.name = name_of(path), .path = path, .match = match, .requester = object.entry});
        }
      }
    }
  }

  // The entries of the libraries in a folder of the build machine, links included.
  const Strings& plugins_in(const std::string& folder) {
    const auto [known, is_new] = shared_.plugins_by_folder.try_emplace(folder);
    const auto place = is_new ? files_.place_of(try_real_path(folder).value_or("")) : std::nullopt;
    if (!place) return known->second;
    for (const auto& name : try_list_folder(folder)) {
      const Item* file = files_.follow(*place / name);
      if (file != nullptr && file->entry.kind == EntryKind::library)
        known->second.push_back(*place / name);
    }
    return known->second;
  }

  void add_locale_data() {
    const auto user = std::ranges::find_if(objects_, [](const Loaded& object) {
      return object.elf->uses_locales && !is_glibc_library(object.elf->soname);
    });
    if (user == objects_.end()) return;
    set_.uses_locales = true;
    set_.gconv = add_gconv(libc_, sysroot_, {Reason::locale, user->entry}, files_);
    add_locales(sysroot_, {Reason::locale, user->entry}, files_);
  }

  void load_needs(std::size_t first) {
    for (std::size_t i = first; i < objects_.size(); ++i) {
      for (const auto& name : objects_[i].elf->needed) need(name, objects_[i]);
    }
  }

  void need(const std::string& name, const Loaded& requester) {
    if (names_.contains(name)) return;
    if (phase_ == Phase::start && set_.sanitizer.empty() &&
        matches_any({"lib[alt]san.so*", "libclang_rt.*san*"}, name)) {
      set_.sanitizer = name;
    }
    const auto named = shared_.named.files.find(name);
    if (named != shared_.named.files.end())
      return load(name, named->second, requester, Reason::needed);
    auto path = search_.find(name, requester);
    // The program may have opened the library first, by its path.
    const auto traced = shared_.traced.dependencies.find(name);
    if (!path && traced != shared_.traced.dependencies.end()) path = traced->second;
    if (is_left_to_host(name_of(name), path, requester)) {
      if (phase_ == Phase::start) loads_.from_host.push_back(name_of(name));
    } else if (path) {
      load(name, *path, requester, Reason::needed);
    } else if (phase_ >= Phase::companion && is_for_other_setups(requester, name)) {
      note_unpacked(name, requester, absent_at_packing);
    } else if (phase_ >= Phase::companion) {
      note_unmet(name, requester);
    } else if (phase_ != Phase::rest_of_glibc) {
      throw not_found(name, requester, search_.places_searched(name, requester));
    }
  }

  void note_unpacked(const std::string& name, const Loaded& holder, const std::string& reason) {
    shared_.unpacked.emplace(std::pair{name, name_of(holder.entry)}, reason);
  }

  void note_unmet(const std::string& name, const Loaded& requester) {
    if (!requester.is_spare) shared_.unmet.emplace(name, shown_path(requester.elf->path));
  }

  bool is_left_to_host(const std::string& name, const std::optional<std::string>& path,
                       const Loaded& requester) {
    const bool lies_with_driver = path && is_driver_file(*path, sysroot_);
    const auto take = [&](const std::string& each) {
      const bool is_driver = lies_with_driver || is_driver_library(each);
      if (each.empty() || is_glibc_library(each) || !(is_driver || matches_any(host_globs_, each)))
        return false;
      leave_to_host(is_driver ? HostNeed::Kind::driver : HostNeed::Kind::library, each, requester);
      return true;
    };
    if (take(name) || (path && take(elf_files_.read(*path).soname))) return true;
    if (shared_.options.flavour != "lean" || toolkit_library(name) == nullptr ||
        contains(shared_.named.names, name) || (path && files_.place_of(real_path(*path))))
      return false;
    if (path) shared_.folders_used.insert(parent_of(*path));
    // A library promises only to run what was built against itself, or against an older version.
    std::string& oldest = leave_to_host(HostNeed::Kind::toolkit, name, requester).oldest_version;
    oldest = std::max(oldest, path ? major_and_minor(examine_installed(*path).version) : "",
                      is_older_version);
    return true;
  }

  HostNeed& leave_to_host(HostNeed::Kind kind, const std::string& name, const Loaded& requester) {
    return shared_.host_needs
        .emplace(name, HostNeed{kind, name, layout::short_name(requester.entry)})
        .first->second;
  }

  void open(const std::string& name, const std::string& path, const Loaded& requester,
            Reason reason) {
    if (is_left_to_host(name_of(name), path, requester)) {
      if (reason == Reason::traced) loads_.from_host.push_back(name_of(name));
      return;
    }
    const std::size_t first = objects_.size();
    load(name, path, requester, reason);
    load_needs(first);
  }

  // Notes what the thread-local variables of `library` need. ld.so aligns static storage to 64
  // bytes by itself, and only the initial-exec model puts a variable there.
  void reserve_storage(const ElfFile& library) {
    constexpr std::uint64_t usual_alignment = 64;
    set_.tls_bytes += library.tls_bytes;
    const auto needs_it_static = [&](const Loaded& user) {
      const Strings& wanted = user.elf->tls_imports;
      return (user.elf->type == ElfFile::Type::program || user.elf->has_static_tls) &&
             std::ranges::find_first_of(wanted, library.tls_exports) != wanted.end();
    };
    if (library.tls_alignment > usual_alignment &&
        (library.has_static_tls || std::ranges::any_of(objects_, needs_it_static)))
      set_.tls_alignment = std::max(set_.tls_alignment, library.tls_alignment);
  }

  void load(const std::string& name, const std::string& path, const Loaded& requester,
            Reason reason) {
    const ElfFile& elf = elf_files_.read(path);
    if (elf.type != ElfFile::Type::library || elf.is_foreign) {
      throw Error(
          sformat("{} needs {}, but {} is not a shared library for {}",
                  shown_path(requester.elf->path), name, shown_path(path), elf_files_.cpu().name),
          "remove that file, or name the right one with --lib");
    }
    const bool of_glibc = is_glibc_library(elf.soname);
    const bool at_start = phase_ == Phase::start;
    const Provenance origin{of_glibc ? Reason::glibc : reason,
                            reason == Reason::lib ? "" : requester.entry};
    Binding binding{name, of_glibc ? files_.add_system_file(path, EntryKind::library, origin)
                                   : pack(path, origin)};
    if (of_glibc) binding.group = at_start ? Binding::Group::glibc : Binding::Group::glibc_spare;
    binding.version = compiler_runtime_version(name, path, elf_files_.cpu());
    if (name == "libstdc++.so.6") binding.abi_version = cxx_abi_version(path, elf_files_.cpu());

    if (elf.soname == "libc.so.6") libc_ = path;
    if (at_start && !of_glibc) reserve_storage(elf);
    objects_.push_back({&elf, parent_of(path), &requester, binding.path, reason != Reason::needed,
                        requester.is_spare});
    if (reason == Reason::lib) loads_.on_request.push_back(binding.path);
    if (at_start || reason == Reason::traced) loads_.at_start.push_back(binding.path);
    if (reason == Reason::lib || shared_.named.files.contains(name) ||
        contains(shared_.named.names, name) || contains(shared_.named.folders, parent_of(path)) ||
        layout::is_per_run(binding.path)) {
      ours_.insert(binding.path);
    }
    names_.insert({name, elf.soname});
    shared_.met.insert({name, elf.soname});
    shared_.folders_used.insert(parent_of(path));

    if (!of_glibc && binding.version.empty()) {  // The target may replace any other library.
      if (!contains(name, "/"))
        binding.match = match_for(parent_of(path), search_.rpath_folders(requester));
      for (const auto& source : shared_.library_names.of(path)) {
        bindings_.add_spellings(sysroot_.inner(source), binding.path);
      }
    }
    if (phase_ == Phase::plugin || binds_for_requester_) binding.requester = requester.entry;
    bindings_.add(std::move(binding));
  }

  // A library that lies among the tests is loaded from there, so that a process never has it twice.
  std::string pack(const std::string& path, const Provenance& origin) {
    if (const auto folder = files_.place_of(real_path(parent_of(path)))) {
      std::string place = join_path(*folder, name_of(path));
      const Item* file = files_.follow(place);
      if (file != nullptr && file->source.path == real_path(path)) return place;
    }
    if (auto place = files_.place_of(real_path(path))) return *place;
    return files_.add_system_file(path, EntryKind::library, origin);
  }

  // A missing library is an error at the start and for --lib, and a warning for a plugin or a
  // companion. For the rest of glibc it is ignored, since that part does not load in place either.
  enum class Phase { start, rest_of_glibc, named, companion, plugin };

  Resolution& shared_;
  const ElfFiles& elf_files_ = shared_.elf_files;
  const Sysroot& sysroot_ = elf_files_.sysroot();
  FileSet& files_ = shared_.result.files;
  LibrarySearch& search_ = shared_.search;
  const Strings host_globs_ = host_library_globs(shared_.options);

  Phase phase_ = Phase::start;
  std::deque<Loaded> objects_;   // The program is the first.
  std::set<std::string> names_;  // The names that ld.so would find loaded already.
  std::set<std::string> ours_;   // The entries that the host's copies must not replace.
  std::map<std::string, const ElfFile*> companions_;  // By name, with what they need.
  bool binds_for_requester_ = false;
  Bindings bindings_{files_};
  std::string libc_;
  LibrarySet set_;
  ProgramLoads loads_;
};

}  // namespace

LibrarySet resolve_program(Resolution& shared, const std::string& entry, const ElfFile& program,
                           const std::vector<Loaded>& own_plugins) {
  return ProcessSimulator(shared).resolve(entry, program, own_plugins);
}

}  // namespace kpack
