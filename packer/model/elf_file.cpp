#include "model/elf_file.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "elf/elf_view.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

constexpr std::size_t scan_size = std::size_t{256} * 1024;

std::string cpu_of(unsigned machine, bool wide) {
  switch (machine) {
    case EM_X86_64:
      return wide ? x86_64.name : "x32";
    case EM_386:
      return "i386";
    case EM_AARCH64:
      return wide ? aarch64.name : "aarch64 with 32-bit pointers";
    case EM_ARM:
      return "32-bit Arm";
    case EM_PPC64:
      return "ppc64";
    case EM_RISCV:
      return "RISC-V";
    default:
      return sformat("ELF machine {}", machine);
  }
}

// Goes by segments, as ld.so does, so that a file without section headers is read all the same.
class ElfParser {
 public:
  ElfParser(std::string_view bytes, ElfFile& facts) : file_(bytes), facts_(facts) {}

  void read() {
    if (is_debug_information()) return;
    read_sections();
    read_segments();
    if (file_.header().e_machine == EM_X86_64) read_cpu_level();
    // Some libraries, such as libc, can also be run. Old linkers did not mark a PIE.
    const bool old_pie =
        !facts_.interpreter.empty() && facts_.soname.empty() && !has_library_name(facts_.path);
    const bool program = file_.header().e_type == ET_EXEC || marked_pie_ || old_pie;
    facts_.type = program ? ElfFile::Type::program : ElfFile::Type::library;
  }

 private:
  [[nodiscard]] ElfFile::Extent checked_extent(std::uint64_t offset, std::uint64_t size) const {
    return {offset, file_.bytes().slice(offset, size).size()};
  }

  // A file of debug information has the headers of its program, and no code.
  [[nodiscard]] bool is_debug_information() const {
    const auto sections = file_.sections();
    return std::any_of(sections.begin(), sections.end(), [&](const Elf64_Shdr& section) {
      return section.sh_type == SHT_NOBITS && file_.name_of(section) == ".text";
    });
  }

  void read_sections() {
    for (const Elf64_Shdr& section : file_.sections()) {
      if (section.sh_type == SHT_DYNSYM) read_imports(section);
      const std::string_view name = section.sh_type == SHT_PROGBITS ? file_.name_of(section) : "";
      const auto extent = [&] { return checked_extent(section.sh_offset, section.sh_size); };
      if (name == ".rodata") facts_.texts.push_back(extent());
      // With -mcmodel=large or medium, as in cuFFT, strings may lie in .lrodata.
      if (name == ".rodata" || name == ".lrodata" || name == ".data")
        facts_.constants.push_back(extent());
      if (name == ".text") facts_.code.push_back(extent());
    }
  }

  void read_imports(const Elf64_Shdr& section) {
    for (const auto& symbol :
         file_.table<Elf64_Sym>(section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      facts_.imports_main |=
          symbol.st_shndx == SHN_UNDEF && file_.linked_name(section, symbol.st_name) == "main";
      if (ELF64_ST_TYPE(symbol.st_info) != STT_TLS) continue;
      (symbol.st_shndx == SHN_UNDEF ? facts_.tls_imports : facts_.tls_exports)
          .emplace_back(file_.linked_name(section, symbol.st_name));
    }
  }

  void read_segments() {
    const bool has_constants = !facts_.texts.empty();
    std::vector<Elf64_Dyn> dynamic;
    for (const Elf64_Phdr& segment : file_.segments()) {
      if (segment.p_type == PT_TLS) {
        facts_.tls_bytes = segment.p_memsz + segment.p_align;
        facts_.tls_alignment = segment.p_align;
      }
      if (segment.p_type == PT_GNU_STACK)
        facts_.needs_executable_stack = (segment.p_flags & PF_X) != 0;
      if (segment.p_filesz == 0) continue;
      const auto extent = checked_extent(segment.p_offset, segment.p_filesz);
      if (segment.p_type == PT_LOAD) {
        loads_.push_back(segment);
        if (!has_constants) facts_.texts.push_back(extent);
        if (file_.header().e_shnum == 0) facts_.constants.push_back(extent);
      } else if (segment.p_type == PT_INTERP) {
        facts_.interpreter = ByteView(file_.bytes().slice(extent.offset, extent.size)).c_string(0);
      } else if (segment.p_type == PT_DYNAMIC) {
        dynamic = file_.table<Elf64_Dyn>(extent.offset, extent.size / sizeof(Elf64_Dyn));
      }
    }
    if (loads_.empty()) throw Error("it has no segment to load");
    const auto is_end = [](const Elf64_Dyn& entry) { return entry.d_tag == DT_NULL; };
    dynamic.erase(std::find_if(dynamic.begin(), dynamic.end(), is_end), dynamic.end());
    if (!dynamic.empty()) read_dynamic(dynamic);
  }

  // The note is a list of properties, each a type, a size and a value that is padded to 8 bytes.
  // This property has a bit for each level of x86-64, from the baseline up.
  void read_cpu_level() {
    constexpr std::uint32_t isa_needed = 0xc0008002;  // GNU_PROPERTY_X86_ISA_1_NEEDED.
    try {
      const ByteView properties(file_.gnu_note(NT_GNU_PROPERTY_TYPE_0));
      for (std::uint64_t at = 0; at < properties.size();) {
        if (properties.read<std::uint32_t>(at) == isa_needed) {
          const auto levels = properties.read<std::uint32_t>(at + 8);
          facts_.cpu_level = static_cast<int>(std::bit_width(levels));
        }
        at += 8 + (std::uint64_t{properties.read<std::uint32_t>(at + 4)} + 7) / 8 * 8;
      }
    } catch (const Error&) {
      // Old versions of patchelf garble notes, and ld.so loads such a file all the same.
    }
  }

  std::string_view read_names(const std::vector<Elf64_Dyn>& entries) {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    for (const Elf64_Dyn& entry : entries) {
      if (entry.d_tag == DT_STRTAB) address = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) size = entry.d_un.d_val;
    }
    for (const Elf64_Phdr& load : loads_) {
      if (address < load.p_vaddr || address - load.p_vaddr >= load.p_filesz) continue;
      const std::uint64_t offset = load.p_offset + (address - load.p_vaddr);
      facts_.texts.insert(facts_.texts.begin(), {offset, size});
      return file_.bytes().slice(offset, size);
    }
    throw Error("its table of names is in no segment");
  }

  void read_dynamic(const std::vector<Elf64_Dyn>& entries) {
    const std::string_view names = read_names(entries);
    for (const Elf64_Dyn& entry : entries) {
      const auto name = [&] { return std::string(ByteView(names).c_string(entry.d_un.d_val)); };
      if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_FILTER) facts_.needed.push_back(name());
      if (entry.d_tag == DT_SONAME) facts_.soname = name();
      if (entry.d_tag == DT_RPATH) facts_.rpath = name();
      if (entry.d_tag == DT_RUNPATH) facts_.runpath = name();
      if (entry.d_tag == DT_FLAGS) facts_.has_static_tls = (entry.d_un.d_val & DF_STATIC_TLS) != 0;
      if (entry.d_tag == DT_FLAGS_1) {
        marked_pie_ = (entry.d_un.d_val & DF_1_PIE) != 0;
        facts_.skips_system_folders = (entry.d_un.d_val & DF_1_NODEFLIB) != 0;
      }
    }
    if (facts_.runpath) facts_.rpath.reset();  // ld.so ignores it then.
    facts_.uses_locales = contains(names, "setlocale") || contains(names, "newlocale") ||
                          contains(names, "iconv_open");
    const auto has = [&](const char* name) { return contains(names, std::string(name) + '\0'); };
    facts_.opens_libraries = has("dlopen") || has("dlmopen");
    facts_.starts_shell = has("system") || has("popen");
    facts_.searches_path = has("execvp") || has("execvpe") || has("execlp") || has("posix_spawnp");
    facts_.looks_up_users = contains(names, "getpw") || contains(names, "getgr");
  }

  ElfView file_;
  ElfFile& facts_;
  std::vector<Elf64_Phdr> loads_;
  bool marked_pie_ = false;
};

ElfFile parse_elf(const std::string& path, std::string_view bytes, const Cpu& cpu) {
  if (!bytes.starts_with(ELFMAG)) throw Error("it does not start as one");
  // The fields that are read here lie alike in every class.
  const auto header = ByteView(bytes).read<Elf32_Ehdr>(0);
  const bool wide = header.e_ident[EI_CLASS] == ELFCLASS64;
  const bool swapped = header.e_ident[EI_DATA] == ELFDATA2MSB;
  const unsigned type = swapped ? __builtin_bswap16(header.e_type) : header.e_type;
  const unsigned machine = swapped ? __builtin_bswap16(header.e_machine) : header.e_machine;

  ElfFile facts{.path = path, .cpu = cpu_of(machine, wide)};
  if (swapped) facts.cpu = "big-endian " + facts.cpu;
  facts.is_foreign = facts.cpu != cpu.name;
  if (type == ET_REL && !facts.is_foreign) facts.type = ElfFile::Type::object;
  if (is_gpu_machine(static_cast<std::uint16_t>(machine)) || (type != ET_EXEC && type != ET_DYN)) {
    return facts;
  }
  if (!facts.is_foreign) {
    ElfParser(bytes, facts).read();
  } else {  // A foreign file will only be refused, or carried as data.
    facts.type = has_library_name(path) ? ElfFile::Type::library : ElfFile::Type::program;
  }
  return facts;
}

ElfFile read_elf(const std::string& path, const Cpu& cpu) {
  const MappedFile mapped(Fd::open(path));
  try {
    return parse_elf(path, mapped.bytes(), cpu);
  } catch (const Error& error) {
    throw Error(sformat("{} is a broken ELF file: {}", shown_path(path), error.what()),
                "build or copy it again, or leave it out with --exclude or --host-lib");
  }
}

// Calls `visit` with one piece of the extents after another, until it returns false.
void scan(const std::string& path, const std::vector<ElfFile::Extent>& extents,
          const std::function<bool(std::string_view)>& visit) {
  const Fd file = Fd::open(path);
  std::string part;
  for (const ElfFile::Extent& extent : extents) {
    for (std::uint64_t at = 0; at < extent.size; at += scan_size) {
      part.resize(std::min<std::uint64_t>(scan_size + PATH_MAX, extent.size - at));
      file.read_at(extent.offset + at, std::span(part));
      if (!visit(part)) return;
    }
  }
}

}  // namespace

std::optional<std::string_view> ElfFile::first_held(
    const std::vector<Extent>& extents, const std::vector<std::string_view>& marks) const {
  std::optional<std::string_view> found;
  if (marks.empty()) return found;
  scan(path, extents, [&](std::string_view part) {
    for (const auto mark : marks) {
      if (!found && memmem(part.data(), part.size(), mark.data(), mark.size()) != nullptr)
        found = mark;
    }
    return !found;
  });
  return found;
}

void ElfFile::for_each_constant(const std::function<void(std::string_view)>& visit) const {
  scan(path, constants, [&](std::string_view part) {
    visit(part);
    return true;
  });
}

void ElfFile::for_each_instruction(const std::function<void(std::string_view)>& visit) const {
  scan(path, code, [&](std::string_view part) {
    visit(part);
    return true;
  });
}

const ElfFile& ElfFiles::read(const std::string& path) const {
  const ElfFile*& known = by_path_[path];
  if (known == nullptr) {
    const std::string real = real_path(path);
    if (!by_real_path_.contains(real)) by_real_path_.emplace(real, read_elf(real, *cpu_));
    known = &by_real_path_.at(real);
  }
  return *known;
}

std::string library_stem(const std::string& path) {
  const std::string name = name_of(path);
  return name.substr(0, name.find(".so"));
}

bool has_library_name(const std::string& path) {
  return path.ends_with(".so") || contains(name_of(path), ".so.");
}

}  // namespace kpack
