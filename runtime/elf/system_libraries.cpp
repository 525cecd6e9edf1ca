#include "elf/system_libraries.hpp"

#include <unistd.h>

#include <functional>

#include "base/files.hpp"
#include "elf/elf_view.hpp"

namespace kpack {
namespace {

bool is_readable_file(const std::string& path) {
  return is_file(path) && access(path.c_str(), R_OK) == 0;
}

std::string leading_number(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return std::string(text.substr(0, text.find_last_not_of('.') + 1));
}

Strings definitions(const ElfView& file) {
  Strings names;
  for (const Elf64_Shdr& section : file.sections()) {
    if (section.sh_type != SHT_GNU_verdef) continue;
    for (std::uint64_t at = section.sh_offset;;) {
      const auto definition = file.bytes().read<Elf64_Verdef>(at);
      names.emplace_back(file.linked_name(
          section, file.bytes().read<Elf64_Verdaux>(at + definition.vd_aux).vda_name));
      if (definition.vd_next == 0) break;
      at += definition.vd_next;
    }
  }
  return names;
}

void add_needs(const ElfView& file, const Elf64_Shdr& section, SymbolVersions& versions) {
  const std::uint64_t most = section.sh_size / sizeof(Elf64_Vernaux);
  for (std::uint64_t at = section.sh_offset;;) {
    const auto library = file.bytes().read<Elf64_Verneed>(at);
    std::uint64_t next = at + library.vn_aux;
    for (unsigned i = 0; i < library.vn_cnt && versions.needed.size() < most; ++i) {
      const auto need = file.bytes().read<Elf64_Vernaux>(next);
      if ((need.vna_flags & VER_FLG_WEAK) == 0) {
        versions.needed.emplace_back(file.linked_name(section, library.vn_file),
                                     file.linked_name(section, need.vna_name));
      }
      if (need.vna_next == 0) break;
      next += need.vna_next;
    }
    if (library.vn_next == 0) return;
    at += library.vn_next;
  }
}

std::string newest_definition(const ElfView& file, std::string_view prefix) {
  std::string newest;
  for (const auto& name : definitions(file)) {
    const std::string number =
        name.starts_with(prefix) ? leading_number(name.substr(prefix.size())) : "";
    if (is_older_version(newest, number)) newest = number;
  }
  return newest;
}

// Returns the version in the banner of the glibc `file`, or "". The banner is more exact than
// symbol versions, since not every release adds one (2.31 did not).
std::string banner_version(const ElfView& file) {
  constexpr std::string_view lead = " release version ";
  for (const Elf64_Shdr& section : file.sections()) {
    if (file.name_of(section) != ".rodata") continue;
    const auto text = file.bytes().slice(section.sh_offset, section.sh_size);
    const auto banner = text.find("GNU C Library");
    const auto at = text.find(lead, banner);
    if (at != std::string_view::npos) return leading_number(text.substr(at + lead.size()));
  }
  return {};
}

// Returns what `read` finds in the library at `path`, or "" if the file is malformed or not for
// `cpu`. Since "" is older than any version, such a library is never preferred.
std::string read_version(const std::string& path, const Cpu& cpu,
                         const std::function<std::string(const ElfView&)>& read) {
  try {
    const MappedFile mapped(Fd::open(path));
    const ElfView file(mapped.bytes());
    return file.header().e_machine == cpu.elf_machine ? read(file) : "";
  } catch (const Error&) {
    return {};
  }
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

std::string glibc_version(const std::string& path, const Cpu& cpu) {
  return read_version(path, cpu, [](const ElfView& file) {
    const std::string banner = banner_version(file);
    return banner.empty() ? newest_definition(file, "GLIBC_") : banner;
  });
}

std::string compiler_runtime_version(std::string_view name, const std::string& path,
                                     const Cpu& cpu) {
  if (name != "libstdc++.so.6" && name != "libgcc_s.so.1") return {};
  return read_version(path, cpu, [&](const ElfView& file) {
    return newest_definition(file, name == "libgcc_s.so.1" ? "GCC_" : "GLIBCXX_");
  });
}

std::string cxx_abi_version(const std::string& path, const Cpu& cpu) {
  return read_version(path, cpu,
                      [](const ElfView& file) { return newest_definition(file, "CXXABI_"); });
}

SymbolVersions symbol_versions(const std::string& path) {
  const MappedFile mapped(Fd::open(path));
  const ElfView file(mapped.bytes());
  SymbolVersions versions{definitions(file)};
  for (const Elf64_Shdr& section : file.sections()) {
    if (section.sh_type == SHT_GNU_verneed) add_needs(file, section, versions);
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const auto& entry :
         file.table<Elf64_Dyn>(section.sh_offset, section.sh_size / sizeof(Elf64_Dyn))) {
      if (entry.d_tag == DT_NEEDED)
        versions.libraries.emplace_back(file.linked_name(section, entry.d_un.d_val));
    }
  }
  return versions;
}

}  // namespace kpack
