#include "elf/interpreter.hpp"

#include <elf.h>

#include "base/bytes.hpp"
#include "base/format.hpp"
#include "elf/elf_view.hpp"

namespace kpack {

void append_interpreter(const Fd& program, std::string_view tail, bool executable_stack) {
  const std::uint64_t end = program.size();
  const std::uint64_t length = tail.find('\0') + 1;
  const MappedFile mapped(program);
  const ByteView bytes(mapped.bytes());
  const auto header = bytes.read<Elf64_Ehdr>(0);

  for (unsigned i = 0; i < header.e_phnum; ++i) {
    const std::uint64_t segment_at = header.e_phoff + i * sizeof(Elf64_Phdr);
    auto segment = bytes.read<Elf64_Phdr>(segment_at);
    if (segment.p_type == PT_GNU_STACK && executable_stack) {
      segment.p_flags |= PF_X;
      program.write_at(segment_at, bytes_of(segment));
    }
    if (segment.p_type != PT_INTERP) continue;

    // gdb reads the .interp section, and misses breakpoints in libraries if the section and the
    // segment differ.
    for (unsigned j = 0; j < header.e_shnum; ++j) {
      const std::uint64_t section_at = header.e_shoff + j * sizeof(Elf64_Shdr);
      auto section = bytes.read<Elf64_Shdr>(section_at);
      if (section.sh_type != SHT_PROGBITS || section.sh_offset != segment.p_offset) continue;
      section.sh_offset = end;
      section.sh_size = length;
      section.sh_flags &= ~std::uint64_t{SHF_ALLOC};  // Or gdb warns that no segment loads it.
      program.write_at(section_at, bytes_of(section));
      break;
    }

    // The kernel reads the path at p_offset. ld.so reads its own name at the unchanged p_vaddr.
    segment.p_offset = end;
    segment.p_filesz = length;
    program.write_at(segment_at, bytes_of(segment));
    program.write_at(end, tail);
  }
  if (program.size() == end) throw Error(sformat("{} names no interpreter", program.name()));
}

std::string hide_debugger_hook(std::string_view shim) {
  const ElfView elf(shim);
  std::string result(shim);
  std::uint64_t section_at = elf.header().e_shoff;
  for (Elf64_Shdr section : elf.sections()) {
    if (elf.name_of(section) == ".debugger_hook") section.sh_size = 0;
    result.replace(section_at, sizeof section, bytes_of(section));
    section_at += sizeof section;
  }
  return result;
}

}  // namespace kpack
