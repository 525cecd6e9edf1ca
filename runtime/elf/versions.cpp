#include "elf/versions.hpp"

#include <elf.h>

#include <functional>

#include "base/bytes.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

Elf64_Shdr section_at(const ByteView& file, std::uint64_t number) {
  return file.read<Elf64_Shdr>(file.read<Elf64_Ehdr>(0).e_shoff + number * sizeof(Elf64_Shdr));
}

std::string leading_number(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return std::string(text.substr(0, text.find_last_not_of('.') + 1));
}

std::string newest_definition(const ByteView& file, std::string_view prefix) {
  std::string newest;
  for (unsigned i = 0; i < file.read<Elf64_Ehdr>(0).e_shnum; ++i) {
    const auto section = section_at(file, i);
    if (section.sh_type != SHT_GNU_verdef) continue;
    const std::uint64_t strings = section_at(file, section.sh_link).sh_offset;
    for (std::uint64_t at = section.sh_offset;;) {
      const auto definition = file.read<Elf64_Verdef>(at);
      const auto name =
          file.c_string(strings + file.read<Elf64_Verdaux>(at + definition.vd_aux).vda_name);
      if (name.starts_with(prefix)) {
        const std::string number = leading_number(name.substr(prefix.size()));
        if (is_older_version(newest, number)) newest = number;
      }
      if (definition.vd_next == 0) break;
      at += definition.vd_next;
    }
  }
  return newest;
}

// Not every release adds a symbol version (2.31 added none), so the banner is more exact.
std::string banner_version(const ByteView& file) {
  constexpr std::string_view lead = " release version ";
  const auto header = file.read<Elf64_Ehdr>(0);
  const std::uint64_t names = section_at(file, header.e_shstrndx).sh_offset;
  for (unsigned i = 0; i < header.e_shnum; ++i) {
    const auto section = section_at(file, i);
    if (file.c_string(names + section.sh_name) != ".rodata") continue;
    const auto text = file.slice(section.sh_offset, section.sh_size);
    const auto banner = text.find("GNU C Library");
    const auto at = text.find(lead, banner);
    if (at != std::string_view::npos) return leading_number(text.substr(at + lead.size()));
  }
  return {};
}

// A host's library that we cannot make sense of is simply not the newer one.
std::string read_version(const std::string& path,
                         const std::function<std::string(const ByteView&)>& read) {
  try {
    const MappedFile mapped(Fd::open(path));
    const ByteView file(mapped.bytes());
    if (!mapped.bytes().starts_with(ELFMAG) || file.read<Elf64_Ehdr>(0).e_machine != EM_X86_64) {
      return {};
    }
    return read(file);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::string glibc_version(const std::string& path) {
  return read_version(path, [](const ByteView& file) {
    const std::string banner = banner_version(file);
    return banner.empty() ? newest_definition(file, "GLIBC_") : banner;
  });
}

std::string compiler_runtime_version(std::string_view name, const std::string& path) {
  if (name != "libstdc++.so.6" && name != "libgcc_s.so.1") return {};
  return read_version(path, [&](const ByteView& file) {
    return newest_definition(file, name == "libgcc_s.so.1" ? "GCC_" : "GLIBCXX_");
  });
}

}  // namespace kpack
