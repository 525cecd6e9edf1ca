// Works out all that each program can load, and packs it.
//
// First comes what ld.so loads at the start, breadth first as it does. Then comes what may be
// opened later: the rest of glibc, the --lib files, what GPU libraries open by themselves, what
// --trace saw, and the shared objects that lie among the tests.
#pragma once

#include <map>

#include <set>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "libraries/bindings.hpp"
#include "libraries/companions.hpp"
#include "libraries/host_needs.hpp"
#include "libraries/lib_flags.hpp"
#include "libraries/search.hpp"
#include "model/elf_file.hpp"
#include "model/file_set.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

class Closures {
 public:
  struct Loads {
    Strings at_start;    // Paths in the bundle. With them is all that it is known to open.
    Strings on_request;  // The --lib files and the plugins.
    Strings from_host;   // The names of the host needs without which it cannot start.
  };

  Closures(const PackOptions& options, const GpuFacts& gpu, const std::string& library_path,
           std::vector<Loaded> plugins, ElfFiles& elf_files, FileSet& contents);

  // For a dynamic program that is in the contents at `entry`. Only it can open `own_plugins`.
  LibrarySet add_for(const std::string& entry, const ElfFile& program,
                     const std::vector<Loaded>& own_plugins);

  [[nodiscard]] std::vector<HostNeed> host_needs() const { return host_needs_.list(); }
  // They are empty for any other entry.
  [[nodiscard]] const Loads& loads_of(const std::string& program) const;
  // Whether --arch has left out some of what the library opens.
  [[nodiscard]] bool lacks_companions(const ElfFile& library) const {
    return narrowed_.contains(&library);
  }
  // Once every program has been added.
  [[nodiscard]] Strings warnings() const;

 private:
  struct Process;

  void add_loader(Process& process);
  void add_rest_of_glibc(Process& process);
  void add_named_libraries(Process& process);
  void add_traced(Process& process);
  void add_companions(Process& process, std::size_t first);
  const std::vector<Companion>& companions_of(const Loaded& owner);
  void add_plugins(Process& process, const std::vector<Loaded>& plugins);
  void bind_plugin_names(Process& process);
  const Strings& plugins_in(const std::string& folder);
  void add_locale_data(Process& process);

  void load_needs(Process& process, std::size_t first);
  void need(Process& process, const std::string& name, const Loaded& requester);
  bool is_left_to_host(const std::string& name, const std::optional<std::string>& path,
                       const Loaded& requester);
  void open(Process& process, const std::string& name, const std::string& path,
            const Loaded& requester, Reason reason);
  void load(Process& process, const std::string& name, const std::string& path,
            const Loaded& requester, Reason reason);

  std::string pack(const std::string& path, const Provenance& origin);

  const PackOptions& options_;
  const GpuFacts& gpu_;
  ElfFiles& elf_files_;
  const Sysroot& sysroot_;
  FileSet& contents_;
  LibFlags named_;
  LibrarySearch search_;
  std::vector<Loaded> plugins_;
  std::map<std::string, Strings> plugins_by_folder_;
  LibraryNames library_names_;

  HostNeeds host_needs_;
  std::map<std::string, std::string> unmet_;  // What a plugin needs, and which plugin.
  std::set<std::string> met_;

  std::set<std::string> folders_used_;
  std::map<const ElfFile*, std::vector<Companion>> companions_;
  std::set<const ElfFile*> narrowed_;
  std::map<std::string, Loads> loads_;  // By program.
};

}  // namespace kpack
