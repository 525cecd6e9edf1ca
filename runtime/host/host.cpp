#include "host/host.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/path.hpp"
#include "elf/ld_cache.hpp"
#include "elf/library_search.hpp"
#include "elf/versions.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

// A real glibc keeps ld.so and libc in one folder. An imitation, such as Alpine's gcompat, has no
// libc there that states a version.
void find_glibc(Host& host) {
  const auto loader = try_real_path(own_cpu.loader);
  if (!loader) return;
  host.glibc_version = glibc_version(join_path(parent_of(*loader), "libc.so.6"));
  if (host.glibc_version.empty()) return;
  host.loader = *loader;
  host.glibc_folder = parent_of(*loader);
}

void find_compiler_runtimes(Host& host) {
  for (const char* name : {"libstdc++.so.6", "libgcc_s.so.1"}) {
    Strings paths{std::string(LdCache(host.ld_cache).find(name))};
    for (const auto& folder : system_library_folders()) paths.push_back(join_path(folder, name));
    for (const auto& path : paths) {
      const std::string version = is_file(path) ? compiler_runtime_version(name, path) : "";
      if (version.empty()) continue;
      host.compiler_runtimes[name] = {path, version};
      break;
    }
  }
}

}  // namespace

Host examine_host(const Environment& environment) {
  utsname system{};
  uname(&system);
  Host host{.name = system.nodename,
            .kernel = system.release,
            .machine = system.machine,
            .boot_id = boot_id(),
            .library_path = split(environment.get("LD_LIBRARY_PATH").value_or(""), ":;"),
            .ld_cache = read_ld_cache()};
  std::erase_if(host.library_path, [](const auto& folder) { return !folder.starts_with('/'); });
  find_glibc(host);
  if (!host.glibc_version.empty()) find_compiler_runtimes(host);
  host.library_folders = system_library_folders();
  for (const Vendor& vendor : vendors()) {
    for (const auto& folder : vendor.driver.folders)
      host.library_folders.push_back(replace_all(folder, "@", own_cpu.triplet));
  }
  std::erase_if(host.library_folders, [](const auto& folder) { return !is_folder(folder); });
  return host;
}

}  // namespace kpack
