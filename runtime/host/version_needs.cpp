#include "host/version_needs.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/system_libraries.hpp"

namespace kpack {
namespace {

// Where OpenCL's drivers, MPI and the network libraries keep the plugins that they open.
const Strings plugin_patterns{
    "pocl/*.so",       "openmpi/*.so",        "openmpi3/*.so",    "openmpi/lib/openmpi*/*.so",
    "pmix/*.so",       "pmix2/lib/pmix/*.so", "ucx/*.so*",        "libfabric/*.so",
    "libibverbs/*.so", "hwloc/*.so",          "gallium-pipe/*.so"};

class NeedFinder {
 public:
  NeedFinder(const Host& host, VersionNeeds& needs) : host_(host), needs_(needs) {}

  // `wanted` is a path, or a name to search for.
  void add(const std::string& wanted, const std::string& beside = {}) {
    const auto path = contains(wanted, "/")
                          ? wanted
                          : find_host_library(wanted, host_, join_path(beside, wanted));
    const auto real = path ? try_real_path(*path) : std::nullopt;
    if (!real || !seen_.insert(*real).second) return;
    try {
      const SymbolVersions versions = symbol_versions(*real);
      for (const auto& [library, version] : versions.needed) note(version, *path);
      for (const auto& name : versions.libraries) {
        if (!is_chosen_by_kpack(name)) add(name, parent_of(*real));
      }
    } catch (const Error&) {
      return;  // ld.so will not load the file either.
    }
    add_plugins_of(*real);
  }

 private:
  static bool is_chosen_by_kpack(const std::string& name) {
    return matches_any({"lib[cm].so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0",
                        "libutil.so.1", "libresolv.so.2", "libmvec.so.1", "libanl.so.1",
                        "libnsl.so.1", "ld-linux*", "libstdc++.so.6", "libgcc_s.so.1"},
                       name);
  }

  void add_plugins_of(const std::string& library) {
    if (!matches_any({"libpocl*", "libmpi*", "libuc[pt].*", "libfabric.*", "libibverbs.*",
                      "libpmix.*", "libhwloc.*", "libMesaOpenCL.*"},
                     name_of(library)))
      return;
    for (const auto& pattern : plugin_patterns) {
      for (const auto& plugin : paths_matching(parent_of(library), pattern)) add(plugin);
    }
  }

  void note(const std::string& version, const std::string& library) {
    const std::string family = version.substr(0, version.find('_'));
    std::string number = version.substr(std::min(family.size() + 1, version.size()));
    if (version == "GLIBC_ABI_DT_RELR") number = "2.36";
    if (number.find_first_not_of("0123456789.") != std::string::npos) {
      if (family != "GLIBC") return;
      number = host_.glibc_version;  // As for GLIBC_PRIVATE.
    }
    if (is_older_version(needs_[family].version, number)) needs_[family] = {library, number};
  }

  const Host& host_;
  VersionNeeds& needs_;
  std::set<std::string> seen_;
};

// NSS modules matter only to a user who is not in /etc/passwd. Most hosts name systemd's, which
// would otherwise bring the host's glibc everywhere.
Strings modules_for_users() {
  Strings modules;
  for (const auto& line : split(try_read_file("/etc/passwd").value_or(""), "\n")) {
    const Strings fields = split(line, ":");
    if (fields.size() > 2 && whole_number(fields[2]) == geteuid()) return {};
  }
  for (const auto& line : split(try_read_file("/etc/nsswitch.conf").value_or(""), "\n")) {
    for (const auto& word : line.starts_with("passwd:") ? words(line.substr(7)) : Strings{}) {
      if (!contains(Strings{"files", "compat", "hesiod"}, word))
        modules.push_back(sformat("libnss_{}.so.2", word));
    }
  }
  return modules;
}

// Whether anything of the host's is newer than what is packed. If not, nothing need be read.
bool is_newer_anywhere(const LibrarySet& set, const Host& host) {
  return is_older_version(set.glibc_version, host.glibc_version) ||
         std::ranges::any_of(set.bindings, [&](const Binding& binding) {
           const auto runtime =
               host.compiler_runtimes.find(binding.version.empty() ? "" : name_of(binding.name));
           return runtime != host.compiler_runtimes.end() &&
                  is_older_version(binding.version, runtime->second.version);
         });
}

void add_site_needs(const LibrarySet& set, Host& host) {
  for (const Binding& binding : set.bindings) {
    if (binding.group != Binding::Group::site || host.site_needs.contains(binding.path)) continue;
    VersionNeeds& needs = host.site_needs[binding.path];
    if (const auto path =
            find_host_library(name_of(binding.path), host, "/" + layout::inner_path(binding.path)))
      add_version_needs(*path, host, needs);
  }
}

}  // namespace

void add_version_needs(const std::string& path, const Host& host, VersionNeeds& needs) {
  NeedFinder(host, needs).add(path);
}

void find_version_needs(const Manifest& manifest, const Environment& environment, Host& host) {
  const auto& sets = manifest.library_sets;
  if (std::ranges::none_of(sets, [&](const auto& set) { return is_newer_anywhere(set, host); }))
    return;

  NeedFinder finder(host, host.needs);
  for (const HostNeed& need : manifest.host_needs) {
    if (need.kind != HostNeed::Kind::interpreter) finder.add(need.name);
  }
  for (const auto& [name, library] : host.toolkit) finder.add(library.path);
  const std::string preloads = environment.get("LD_PRELOAD").value_or("") + " " +
                               try_read_file("/etc/ld.so.preload").value_or("");
  for (const auto& library : split(preloads, ": \n")) {
    if (!library.empty()) finder.add(library);
  }
  const auto loads_opencl = [](const LibrarySet& set) {
    return std::ranges::any_of(
        set.bindings, [](const Binding& each) { return each.name.starts_with("libOpenCL.so"); });
  };
  const auto is_opencl = [](const HostNeed& need) { return need.name.starts_with("libOpenCL.so"); };
  if (std::ranges::any_of(sets, loads_opencl) ||
      std::ranges::any_of(manifest.host_needs, is_opencl)) {
    for (const auto& driver : opencl_drivers(environment)) finder.add(driver);
  }
  // Which of the host's extensions the packed Python will import is not known.
  if (!manifest.python.host_modules.empty() && manifest.python.is_embedded()) {
    for (const auto& [name, runtime] : host.compiler_runtimes)
      host.needs[name == "libgcc_s.so.1" ? "GCC" : "GLIBCXX"] = {"--host-module", runtime.version};
    host.needs["GLIBC"] = {"--host-module", host.glibc_version};
  }
  for (const LibrarySet& set : sets) add_site_needs(set, host);
  NeedFinder for_users(host, host.needs_for_users);
  for (const auto& module : modules_for_users()) for_users.add(module);
}

}  // namespace kpack
