#include "libraries/elf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr std::size_t scan_size = std::size_t{256} * 1024;
constexpr unsigned machine_cuda = 190;
constexpr unsigned machine_amdgpu = 224;

std::string cpu_of(const GElf_Ehdr& header) {
  const bool wide = header.e_ident[EI_CLASS] == ELFCLASS64;
  switch (header.e_machine) {
    case EM_X86_64:
      return wide ? native_cpu : "x32";
    case EM_386:
      return "i386";
    case EM_AARCH64:
      return "aarch64";
    case EM_ARM:
      return "32-bit Arm";
    case EM_PPC64:
      return "ppc64";
    case EM_RISCV:
      return "RISC-V";
    default:
      return sformat("ELF machine {}", header.e_machine);
  }
}

// Goes by segments, as ld.so does, so that a file without section headers is read all the same.
class Reader {
 public:
  explicit Reader(const Fd& file) : file_(file), size_(file.size()) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file.get(), ELF_C_READ, nullptr));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) {
      throw Error("it has no whole ELF header");
    }
  }

  ElfFile read() {
    facts_.cpu = cpu_of(header_);
    const bool for_gpu = header_.e_machine == machine_cuda || header_.e_machine == machine_amdgpu;
    if (for_gpu || (header_.e_type != ET_EXEC && header_.e_type != ET_DYN)) return facts_;

    if (!read_sections()) return facts_;
    read_segments();
    if (dynamic_) read_dynamic();
    // Some libraries, such as libc, can also be run. Old linkers did not mark a PIE.
    const bool old_pie =
        !facts_.interpreter.empty() && facts_.soname.empty() && !has_library_name(file_.name());
    const bool program = header_.e_type == ET_EXEC || marked_pie_ || old_pie;
    facts_.type = program ? ElfFile::Type::program : ElfFile::Type::library;
    return facts_;
  }

 private:
  void check_extent(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
    if (offset > size_ || size > size_ - offset) {
      throw Error(sformat("{} runs past its end, so it may have been cut short", what));
    }
  }

  // False for a file of debug information, which has the headers of its program and no code.
  bool read_sections() {
    check_extent(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize,
                 "its table of sections");
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf_.get(), &names) != 0) return true;
    for (Elf_Scn* at = elf_nextscn(elf_.get(), nullptr); at != nullptr;
         at = elf_nextscn(elf_.get(), at)) {
      GElf_Shdr section{};
      const char* name = gelf_getshdr(at, &section) != nullptr
                             ? elf_strptr(elf_.get(), names, section.sh_name)
                             : nullptr;
      if (name == nullptr) continue;
      if (section.sh_type == SHT_NOBITS && std::string_view(name) == ".text") return false;
      if (section.sh_type == SHT_DYNSYM) read_imports(at, section);
      if (section.sh_type == SHT_PROGBITS && std::string_view(name) == ".rodata") {
        check_extent(section.sh_offset, section.sh_size, "a section");
        facts_.texts.push_back({section.sh_offset, section.sh_size});
      }
    }
    return true;
  }

  void read_imports(Elf_Scn* table, const GElf_Shdr& section) {
    Elf_Data* data = elf_getdata(table, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (symbol.st_shndx != SHN_UNDEF) continue;
      const char* name = elf_strptr(elf_.get(), section.sh_link, symbol.st_name);
      facts_.imports_main |= name != nullptr && std::string_view(name) == "main";
    }
  }

  void read_segments() {
    const bool has_constants = !facts_.texts.empty();
    for (int i = 0; i < header_.e_phnum; ++i) {
      GElf_Phdr segment{};
      if (gelf_getphdr(elf_.get(), i, &segment) == nullptr) {
        throw Error("its table of segments cannot be read");
      }
      if (segment.p_filesz > 0) check_extent(segment.p_offset, segment.p_filesz, "a segment");
      if (segment.p_type == PT_LOAD) {
        loads_.push_back(segment);
        if (!has_constants) facts_.texts.push_back({segment.p_offset, segment.p_filesz});
      } else if (segment.p_type == PT_INTERP) {
        facts_.interpreter =
            ByteView(file_.read_at(segment.p_offset, segment.p_filesz)).c_string(0);
      } else if (segment.p_type == PT_DYNAMIC) {
        dynamic_ = segment;
      } else if (segment.p_type == PT_TLS) {
        facts_.tls_bytes = segment.p_memsz + segment.p_align;
      }
    }
    if (loads_.empty()) throw Error("it has no segment to load");
  }

  [[nodiscard]] std::vector<GElf_Dyn> dynamic_entries() const {
    Elf_Data* data = elf_getdata_rawchunk(elf_.get(), static_cast<std::int64_t>(dynamic_->p_offset),
                                          dynamic_->p_filesz, ELF_T_DYN);
    if (data == nullptr) throw Error("its dynamic section cannot be read");
    const bool wide = header_.e_ident[EI_CLASS] == ELFCLASS64;
    // gelf_getdyn wants the data of a section, which a stripped file need not have.
    const ByteView bytes({static_cast<const char*>(data->d_buf), data->d_size});
    std::vector<GElf_Dyn> entries;
    for (std::uint64_t at = 0; at < bytes.size();
         at += wide ? sizeof(Elf64_Dyn) : sizeof(Elf32_Dyn)) {
      const auto narrow = bytes.read<Elf32_Dyn>(at);
      const auto entry =
          wide ? bytes.read<Elf64_Dyn>(at) : GElf_Dyn{narrow.d_tag, {narrow.d_un.d_val}};
      if (entry.d_tag == DT_NULL) break;
      entries.push_back(entry);
    }
    return entries;
  }

  std::string read_names(const std::vector<GElf_Dyn>& entries) {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    for (const GElf_Dyn& entry : entries) {
      if (entry.d_tag == DT_STRTAB) address = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) size = entry.d_un.d_val;
    }
    for (const GElf_Phdr& load : loads_) {
      if (address < load.p_vaddr || address - load.p_vaddr >= load.p_filesz) continue;
      const std::uint64_t offset = load.p_offset + (address - load.p_vaddr);
      check_extent(offset, size, "its table of names");
      facts_.texts.insert(facts_.texts.begin(), {offset, size});
      return file_.read_at(offset, size);
    }
    throw Error("its table of names is in no segment");
  }

  void read_dynamic() {
    const auto entries = dynamic_entries();
    const std::string names = read_names(entries);
    for (const GElf_Dyn& entry : entries) {
      const auto name = [&] { return std::string(ByteView(names).c_string(entry.d_un.d_val)); };
      if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_FILTER) facts_.needed.push_back(name());
      if (entry.d_tag == DT_SONAME) facts_.soname = name();
      if (entry.d_tag == DT_RPATH) facts_.rpath = name();
      if (entry.d_tag == DT_RUNPATH) facts_.runpath = name();
      if (entry.d_tag == DT_FLAGS_1) {
        marked_pie_ = (entry.d_un.d_val & DF_1_PIE) != 0;
        facts_.skips_system_folders = (entry.d_un.d_val & DF_1_NODEFLIB) != 0;
      }
    }
    if (facts_.runpath) facts_.rpath.reset();  // ld.so ignores it then.
    facts_.uses_locales = contains(names, "setlocale") || contains(names, "newlocale") ||
                          contains(names, "iconv_open");
  }

  struct EndElf {
    void operator()(Elf* elf) const { elf_end(elf); }
  };

  const Fd& file_;
  std::uint64_t size_;
  std::unique_ptr<Elf, EndElf> elf_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> loads_;
  std::optional<GElf_Phdr> dynamic_;
  bool marked_pie_ = false;
  ElfFile facts_;
};

ElfFile read_elf(const std::string& path) {
  const Fd file = Fd::open(path);
  try {
    ElfFile facts = Reader(file).read();
    facts.path = path;
    return facts;
  } catch (const Error& error) {
    throw Error(sformat("{} is a broken ELF file: {}", shown_path(path), error.what()),
                "build or copy it again, or leave it out with --exclude or --host-lib");
  }
}

}  // namespace

std::optional<std::string_view> ElfFile::first_text_held(
    const std::vector<std::string_view>& marks) const {
  std::size_t overlap = 0;
  for (const auto mark : marks) overlap = std::max(overlap, mark.size());
  if (overlap == 0) return std::nullopt;
  const Fd file = Fd::open(path);
  std::string part;
  for (const Extent& extent : texts) {
    for (std::uint64_t at = 0; at < extent.size; at += scan_size) {
      part.resize(std::min<std::uint64_t>(scan_size + overlap, extent.size - at));
      file.read_at(extent.offset + at, std::span(part));
      for (const auto mark : marks) {
        if (memmem(part.data(), part.size(), mark.data(), mark.size()) != nullptr) return mark;
      }
    }
  }
  return std::nullopt;
}

const ElfFile& ElfFiles::read(const std::string& path) {
  const ElfFile*& known = by_path_[path];
  if (known == nullptr) {
    const std::string real = real_path(path);
    if (!by_real_path_.contains(real)) by_real_path_.emplace(real, read_elf(real));
    known = &by_real_path_.at(real);
  }
  return *known;
}

bool has_library_name(const std::string& path) {
  return path.ends_with(".so") || contains(name_of(path), ".so.");
}

}  // namespace kpack
