#include "elf/library_search.hpp"

#include <elf.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/files.hpp"

namespace kpack {
namespace {

bool is_readable_file(const std::string& path) {
  return is_file(path) && access(path.c_str(), R_OK) == 0;
}

}  // namespace

Strings system_library_folders(const Cpu& cpu) {
  const std::string triplet = cpu.triplet;
  return {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

std::string read_ld_cache(const std::string& path) {
  return is_readable_file(path) ? read_file(path) : "";
}

bool is_loadable(const std::string& path, const Cpu& cpu) {
  if (!is_readable_file(path)) return false;
  // A file that is not ELF at all stops ld.so with an error, so it counts as found.
  const Fd file = Fd::open(path);
  if (file.size() < sizeof(Elf64_Ehdr)) return true;
  const std::string start = file.read_at(0, sizeof(Elf64_Ehdr));
  const auto header = ByteView(start).read<Elf64_Ehdr>(0);
  return !start.starts_with(ELFMAG) ||
         (header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == cpu.elf_machine);
}

}  // namespace kpack
