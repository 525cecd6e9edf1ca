#include "host/library_choice.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "host/find_library.hpp"

namespace kpack {

namespace {

// A family's libraries must be of one build, so the host supplies all of them or none.
void choose_site_libraries(const LibrarySet& set, const Host& host, LibraryChoice& choice) {
  std::map<std::string, std::string> on_host;
  std::set<std::string> lacking;
  for (const Binding& binding : set.bindings) {
    if (binding.group != Binding::Group::site || on_host.contains(binding.path)) continue;
    const auto path =
        find_host_library(name_of(binding.path), host, "/" + layout::inner_path(binding.path));
    on_host[binding.path] = path.value_or("");
    if (!path) lacking.insert(binding.families.begin(), binding.families.end());
  }
  for (const Binding& binding : set.bindings) {
    const auto is_lacking = [&](const std::string& family) { return lacking.contains(family); };
    if (binding.families.empty() ||
        std::any_of(binding.families.begin(), binding.families.end(), is_lacking))
      continue;
    choice.from_host[binding.path] = on_host[binding.path];
  }
}

}  // namespace

LibraryChoice choose_libraries(const LibrarySet& set, const Host& host) {
  const auto in_host_glibc = [&](const Binding& binding) {
    const std::string path = join_path(host.glibc_folder, name_of(binding.name));
    return is_file(path) ? path : "";
  };
  // The parts of glibc share private symbols and cannot be mixed. So the whole packed glibc stays
  // if the host lacks a part that the program needs. For example, RHEL 8 leaves out libnsl.
  const auto lacking = [&](const Binding& binding) {
    return binding.group == Binding::Group::glibc && in_host_glibc(binding).empty();
  };

  LibraryChoice choice;
  choice.host_glibc = is_older_version(set.glibc_version, host.glibc_version) &&
                      std::none_of(set.bindings.begin(), set.bindings.end(), lacking);
  // The host's libstdc++ may need all of the host's glibc.
  const bool glibc_suits_host =
      choice.host_glibc || !is_older_version(set.glibc_version, host.glibc_version);

  for (const Binding& binding : set.bindings) {
    if (binding.group == Binding::Group::glibc || binding.group == Binding::Group::glibc_spare) {
      if (choice.host_glibc) choice.from_host[binding.path] = in_host_glibc(binding);
      continue;
    }
    const auto on_host = host.compiler_runtimes.find(name_of(binding.name));
    if (glibc_suits_host && !binding.version.empty() && on_host != host.compiler_runtimes.end() &&
        is_older_version(binding.version, on_host->second.version)) {
      choice.from_host[binding.path] = on_host->second.path;
    }
  }
  if (glibc_suits_host && !host.glibc_version.empty()) choose_site_libraries(set, host, choice);
  return choice;
}

}  // namespace kpack
