#include "elf/library_search.hpp"

#include <elf.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "elf/ld_cache.hpp"

namespace kpack {
namespace {

bool is_readable_file(const std::string& path) {
  return is_file(path) && access(path.c_str(), R_OK) == 0;
}

}  // namespace

const Strings& system_library_folders() {
  static const Strings folders{"/lib/x86_64-linux-gnu",
                               "/usr/lib/x86_64-linux-gnu",
                               "/lib64",
                               "/usr/lib64",
                               "/lib",
                               "/usr/lib"};
  return folders;
}

std::string read_ld_cache() {
  return is_readable_file(ld_cache_path) ? read_file(ld_cache_path) : "";
}

bool is_loadable_here(const std::string& path) {
  if (!is_readable_file(path)) return false;
  // A file that is no ELF at all stops ld.so with an error, so it counts as found.
  const Fd file = Fd::open(path);
  if (file.size() < sizeof(Elf64_Ehdr)) return true;
  const std::string start = file.read_at(0, sizeof(Elf64_Ehdr));
  const auto header = ByteView(start).read<Elf64_Ehdr>(0);
  return !start.starts_with(ELFMAG) ||
         (header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64);
}

}  // namespace kpack
