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

#include "libraries/bindings.hpp"
#include "libraries/companions.hpp"
#include "libraries/lib_flags.hpp"
#include "libraries/libraries.hpp"
#include "libraries/search.hpp"

namespace kpack {

class LibraryResolver {
 public:
  // Any program may open the `plugins`. The files and the loads that are found go into `result`.
  LibraryResolver(const Options& options, const TracedOpens& traced, const ElfFiles& elf_files,
                  std::vector<Loaded> plugins, Libraries& result);

  // Resolves the dynamic program at `entry`, with that LD_LIBRARY_PATH. Only this program can open
  // `own_plugins`. Throws if a library that it needs to start is missing.
  LibrarySet resolve(const std::string& entry, const ElfFile& program,
                     const std::string& library_path, const std::vector<Loaded>& own_plugins);

  // These two are complete once every program has been resolved. The host needs are the GPU driver,
  // what --host-lib matches, and for a lean bundle the toolkit's libraries.
  [[nodiscard]] std::vector<HostNeed> host_needs() const;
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
  HostNeed& leave_to_host(HostNeed::Kind kind, const std::string& name, const Loaded& requester);
  void open(Process& process, const std::string& name, const std::string& path,
            const Loaded& requester, Reason reason);
  void load(Process& process, const std::string& name, const std::string& path,
            const Loaded& requester, Reason reason);

  std::string pack(const std::string& path, const Provenance& origin);

  const Options& options_;
  const TracedOpens& traced_;
  const ElfFiles& elf_files_;
  const Sysroot& sysroot_;
  Libraries& result_;
  FileSet& files_;
  const Strings host_globs_;
  LibFlags named_;
  LibrarySearch search_;
  std::vector<Loaded> plugins_;
  std::map<std::string, Strings> plugins_by_folder_;
  LibraryNames library_names_;

  std::map<std::string, HostNeed> host_needs_;
  std::map<std::string, std::string> unmet_;  // What a plugin needs, and which plugin.
  std::set<std::string> met_;

  std::set<std::string> folders_used_;
  std::map<const ElfFile*, std::vector<Companion>> companions_;
};

}  // namespace kpack
