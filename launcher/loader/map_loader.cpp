#include "loader/map_loader.hpp"

#include <elf.h>

#include <array>
#include <span>

#include "loader/system_calls.hpp"

namespace kpack::loader {
namespace {

// Rounds `size` up to whole pages. Linux does so itself in mmap, but qemu does not when it emulates
// pages that are larger than its host's.
std::size_t whole_pages(std::size_t size, std::size_t page_size) {
  return (size + page_size - 1) / page_size * page_size;
}

bool map_segment(long file, char* base, const Elf64_Phdr& segment, std::size_t page_size) {
  const int protection = ((segment.p_flags & PF_R) != 0 ? PROT_READ : 0) |
                         ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  const std::size_t lead = segment.p_vaddr % page_size;
  if (segment.p_filesz > 0 &&
      map(base + segment.p_vaddr - lead, whole_pages(lead + segment.p_filesz, page_size),
          protection, MAP_FIXED, file, segment.p_offset - lead) == nullptr) {
    return false;
  }
  if (segment.p_memsz == segment.p_filesz) return true;

  // The segment ends with zero-filled data (.bss). ld.so's early allocator also relies on the rest
  // of the last page being zero.
  std::size_t at =
      segment.p_filesz > 0 ? segment.p_vaddr + segment.p_filesz : segment.p_vaddr - lead;
  for (; at % page_size != 0; ++at) base[at] = 0;
  const std::size_t end = whole_pages(segment.p_vaddr + segment.p_memsz, page_size);
  return at >= end || map(base + at, end - at, protection, MAP_FIXED | MAP_ANONYMOUS) != nullptr;
}

MappedLoader map_file(long file, std::size_t page_size) {
  Elf64_Ehdr header{};
  std::array<Elf64_Phdr, 32> table{};
  if (!read_at(file, &header, sizeof header, 0) || header.e_type != ET_DYN ||
      header.e_phnum > table.size() ||
      !read_at(file, table.data(), header.e_phnum * sizeof(Elf64_Phdr), header.e_phoff)) {
    return {};
  }
  const std::span segments(table.data(), header.e_phnum);

  // A prelinked ld.so, as on CentOS 6, does not start at address 0.
  std::size_t low = ~std::size_t{0};
  std::size_t high = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_vaddr < low) low = segment.p_vaddr / page_size * page_size;
    high = segment.p_vaddr + segment.p_memsz;
  }
  char* reserved = map(nullptr, high - low, PROT_NONE, MAP_ANONYMOUS);
  if (reserved == nullptr) return {};
  char* base = reserved - low;
  for (const auto& segment : segments) {
    if (segment.p_type == PT_LOAD && !map_segment(file, base, segment, page_size)) return {};
  }
  return {base, base + header.e_entry};
}

}  // namespace

MappedLoader map_loader(const char* path, std::size_t page_size) {
  const long file = open_file(path);
  if (file < 0) return {};
  const MappedLoader loader = map_file(file, page_size);
  close_file(file);
  return loader;
}

}  // namespace kpack::loader
