// The notes are written by fs/binfmt_elf.c in Linux. <link.h> declares ld.so's lists.
#include "elf/core_file.hpp"

#include <algorithm>
#include <set>

namespace kpack {
namespace {

struct DebugRecord {  // struct r_debug. From version 2, the next namespace's record follows.
  std::uint32_t version, padding;
  std::uint64_t first_library, breakpoint, state, loader_base;
};

struct LibraryRecord {  // The start of struct link_map.
  std::uint64_t base, name, dynamic, next;
};

struct Note {
  std::string_view owner;
  std::uint32_t type = 0;
  std::string_view content;
};

std::vector<Note> notes_in(const ByteView& file, const std::vector<Elf64_Phdr>& segments) {
  std::vector<Note> notes;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const std::uint64_t unit = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](std::uint64_t offset) { return (offset + unit - 1) / unit * unit; };
    const ByteView bytes(file.slice(segment.p_offset, segment.p_filesz));
    for (std::uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= bytes.size();) {
      const auto header = bytes.read<Elf64_Nhdr>(at);
      const std::string_view owner = bytes.slice(at + sizeof header, header.n_namesz);
      at = aligned(at + sizeof header + header.n_namesz);
      notes.push_back(
          {owner.substr(0, owner.find('\0')), header.n_type, bytes.slice(at, header.n_descsz)});
      at = aligned(at + header.n_descsz);
    }
  }
  return notes;
}

// A core with more segments than e_phnum can count has their number in its first section header.
std::vector<Elf64_Phdr> segments_of_core(const ElfView& elf) {
  const Elf64_Ehdr& header = elf.header();
  if (header.e_phnum != PN_XNUM) return elf.segments();
  return elf.table<Elf64_Phdr>(header.e_phoff,
                               elf.bytes().read<Elf64_Shdr>(header.e_shoff).sh_info);
}

std::string_view build_id_of(const ElfView& elf) {
  std::vector<Elf64_Phdr> segments = elf.segments();
  std::erase_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_offset + segment.p_filesz > elf.bytes().size();
  });
  for (const Note& note : notes_in(elf.bytes(), segments)) {
    if (note.owner == "GNU" && note.type == NT_GNU_BUILD_ID) return note.content;
  }
  return {};
}

std::string loaded_segments_of(const ElfView& elf) {
  std::string bytes;
  for (const Elf64_Phdr& segment : elf.segments()) {
    if (segment.p_type == PT_LOAD) append(bytes, segment);
  }
  return bytes;
}

}  // namespace

bool CoreFile::is_core(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) && bytes.size() >= sizeof(Elf64_Ehdr) &&
         ByteView(bytes).read<Elf64_Ehdr>(0).e_type == ET_CORE;
}

CoreFile::CoreFile(std::string_view bytes) : elf_(bytes), segments_(segments_of_core(elf_)) {
  for (const Note& note : notes_in(elf_.bytes(), segments_)) {
    if (note.owner == "CORE" && note.type == NT_AUXV) read_auxiliary_vector(note.content);
    if (note.owner == "CORE" && note.type == NT_FILE) read_mappings(note.content);
  }
}

void CoreFile::read_auxiliary_vector(std::string_view note) {
  for (ByteReader reader(note); !reader.at_end();) {
    const auto type = reader.next<std::uint64_t>();
    const auto value = reader.next<std::uint64_t>();
    if (type == AT_ENTRY) entry_point_ = value;
    if (type == AT_PHDR) program_headers_ = value;
    if (type == AT_PHNUM) program_header_count_ = value;
  }
}

// The note has a count, the page size, three numbers for each mapping, and then the paths.
void CoreFile::read_mappings(std::string_view note) {
  ByteReader reader(note);
  const auto count = reader.next<std::uint64_t>();
  reader.next<std::uint64_t>();
  mappings_.clear();
  while (mappings_.size() < count) {
    mappings_.push_back({reader.next<std::uint64_t>(), reader.next<std::uint64_t>(),
                         reader.next<std::uint64_t>() == 0});
  }
  for (Mapping& mapping : mappings_) mapping.path = reader.next_text();
}

std::uint64_t CoreFile::whole_size() const {
  std::uint64_t size = 0;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_filesz > 0) size = std::max(size, segment.p_offset + segment.p_filesz);
  }
  return size;
}

const CoreFile::Mapping* CoreFile::mapping_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      mappings_, [&](const Mapping& each) { return each.start <= address && address < each.end; });
  return found != mappings_.end() ? &*found : nullptr;
}

std::string_view CoreFile::memory_at(std::uint64_t address) const {
  const ByteView& file = elf_.bytes();
  for (const Elf64_Phdr& segment : segments_) {
    const std::uint64_t skipped = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || skipped >= segment.p_filesz) continue;
    const std::uint64_t offset = segment.p_offset + skipped;
    if (offset >= file.size()) break;
    return file.slice(offset, std::min(segment.p_filesz - skipped, file.size() - offset));
  }
  return {};
}

template <typename T>
std::optional<T> CoreFile::read(std::uint64_t address) const {
  const ByteView memory(memory_at(address));
  return memory.size() >= sizeof(T) ? std::optional(memory.read<T>(0)) : std::nullopt;
}

// ld.so writes the address of its first record into the program's DT_DEBUG. Returns that, or 0.
std::uint64_t CoreFile::find_debug_record() const {
  std::uint64_t base = 0;
  std::uint64_t dynamic = 0;
  for (std::uint64_t i = 0; i < program_header_count_; ++i) {
    const auto segment = read<Elf64_Phdr>(program_headers_ + i * sizeof(Elf64_Phdr));
    if (!segment) return 0;
    if (segment->p_type == PT_PHDR) base = program_headers_ - segment->p_vaddr;
    if (segment->p_type == PT_DYNAMIC) dynamic = base + segment->p_vaddr;
  }
  for (;; dynamic += sizeof(Elf64_Dyn)) {
    const auto entry = read<Elf64_Dyn>(dynamic);
    if (!entry || entry->d_tag == DT_NULL) return 0;
    if (entry->d_tag == DT_DEBUG) return entry->d_un.d_ptr;
  }
}

std::vector<CoreFile::Library> CoreFile::libraries() const {
  std::vector<Library> libraries;
  std::set<std::uint64_t> seen{0};  // A process that crashed may have spoilt the lists.
  for (std::uint64_t at = find_debug_record(); seen.insert(at).second;) {
    const DebugRecord list = read<DebugRecord>(at).value_or(DebugRecord{});
    for (std::uint64_t next = list.first_library; seen.insert(next).second;) {
      const LibraryRecord library = read<LibraryRecord>(next).value_or(LibraryRecord{});
      const std::string_view text = memory_at(library.name);
      const std::string name(text.substr(0, text.find('\0')));
      const Mapping* mapping = mapping_at(library.dynamic);
      if (mapping != nullptr && !name.empty()) libraries.push_back({name, mapping});
      next = library.next;
    }
    at = list.version >= 2 ? read<std::uint64_t>(at + sizeof list).value_or(0) : 0;
  }
  return libraries;
}

Likeness compare_with_image(std::string_view file, std::string_view image) {
  constexpr std::size_t smallest_page = 4096;
  if (image.size() < std::min(file.size(), smallest_page)) return Likeness::unknown;
  const ElfView on_disk(file);
  try {
    const ElfView loaded(image);
    if (const std::string_view id = build_id_of(loaded); !id.empty())
      return id == build_id_of(on_disk) ? Likeness::same : Likeness::different;
    return loaded_segments_of(loaded) == loaded_segments_of(on_disk) ? Likeness::unknown
                                                                     : Likeness::different;
  } catch (const Error&) {
    return Likeness::different;  // The image is not even an ELF file's.
  }
}

}  // namespace kpack
