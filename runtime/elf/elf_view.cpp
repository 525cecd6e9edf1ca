#include "elf/elf_view.hpp"

namespace kpack {

ElfView::ElfView(std::string_view bytes) : bytes_(bytes), header_(bytes_.read<Elf64_Ehdr>(0)) {
  if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
      header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("it has no 64-bit ELF header");
  }
}

std::vector<Elf64_Phdr> ElfView::segments() const {
  return table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
}

std::vector<Elf64_Shdr> ElfView::sections() const {
  return table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum);
}

std::string_view ElfView::name_of(const Elf64_Shdr& section) const {
  return header_.e_shstrndx == SHN_UNDEF ? "" : name_in(header_.e_shstrndx, section.sh_name);
}

std::string_view ElfView::linked_name(const Elf64_Shdr& section, std::uint64_t offset) const {
  return name_in(section.sh_link, offset);
}

std::string_view ElfView::name_in(std::uint64_t table, std::uint64_t offset) const {
  const auto names = bytes_.read<Elf64_Shdr>(header_.e_shoff + table * sizeof(Elf64_Shdr));
  return ByteView(bytes_.slice(names.sh_offset, names.sh_size)).c_string(offset);
}

}  // namespace kpack
