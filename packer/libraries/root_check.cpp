#include "libraries/root_check.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "elf/versions.hpp"
#include "libraries/glibc.hpp"

namespace kpack {

void check_fits_root(const std::deque<Loaded>& process, const Sysroot& sysroot) {
  std::map<std::string, SymbolVersions> versions;  // By path.
  std::map<std::string, std::string> paths;        // By SONAME.
  for (const Loaded& object : process) {
    const ElfFile& elf = *object.elf;
    if (is_glibc_library(elf.soname) && !sysroot.holds(elf.path)) {
      throw Error(sformat("{} is not of the glibc in {}", shown_path(elf.path), sysroot.folder()),
                  "take it, or its folder, out of --lib, LD_LIBRARY_PATH and the RPATH");
    }
    versions[elf.path] = symbol_versions(elf.path);
    paths.emplace(elf.soname, elf.path);
  }
  for (const auto& [path, own] : versions) {
    for (const auto& [library, version] : own.needed) {
      if (!paths.contains(library)) continue;
      const Strings& defined = versions.at(paths[library]).defined;
      if (defined.empty() || contains(defined, version)) continue;
      throw Error(
          sformat("{} needs {}, and {} is too old to have it", shown_path(path), version,
                  shown_path(paths[library])),
          "build against that root, with the compiler's own --sysroot; or name a newer one");
    }
  }
}

}  // namespace kpack
