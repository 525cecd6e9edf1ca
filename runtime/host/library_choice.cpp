#include "host/library_choice.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack {

LibraryChoice choose_libraries(const LibrarySet& set, const Host& host) {
  const auto in_host_glibc = [&](const Binding& binding) {
    const std::string path = join_path(host.glibc_folder, name_of(binding.name));
    return is_file(path) ? path : "";
  };
  // The parts of glibc share private symbols and cannot be mixed. So ours stays, as a whole, if
  // the host lacks a part that the program needs. RHEL 8 leaves libnsl out, for one.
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
    if (binding.group != Binding::Group::ordinary) {
      if (choice.host_glibc) choice.from_host[binding.path] = in_host_glibc(binding);
      continue;
    }
    const auto theirs = host.compiler_runtimes.find(name_of(binding.name));
    if (glibc_suits_host && !binding.version.empty() && theirs != host.compiler_runtimes.end() &&
        is_older_version(binding.version, theirs->second.version)) {
      choice.from_host[binding.path] = theirs->second.path;
    }
  }
  return choice;
}

}  // namespace kpack
