#include "gpu/inventory.hpp"

#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "elf/elf_view.hpp"

namespace kpack {
namespace {

constexpr std::size_t start_size = std::size_t{64} * 1024;

ElfSections sections_of(const Fd& file, const ElfView& elf) {
  ElfSections sections;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_NOBITS || section.sh_size == 0) continue;
    sections.emplace(elf.name_of(section), FilePart(file).part(section.sh_offset, section.sh_size));
  }
  return sections;
}

void read_elf(const Fd& file, FoundCode& found) {
  const MappedFile mapped(file);
  const ElfView elf(mapped.bytes());
  for (const VendorPacking& vendor : vendor_packings()) {
    if (elf.header().e_machine == vendor.readers.elf_machine)
      return vendor.readers.read_device_elf(mapped.bytes(), found);
  }
  const ElfSections sections = sections_of(file, elf);
  for (const VendorPacking& vendor : vendor_packings()) {
    // A reader may rearrange the parts in `found`, so it is given only its own.
    auto earlier = std::exchange(found.code.parts, {});
    vendor.readers.read_sections(sections, found);
    found.code.parts.merge(earlier);
  }
}

}  // namespace

void read_device_code(const std::string& path, FoundCode& found) {
  const Fd file = Fd::open(path);
  const FilePart whole(file);
  const std::string start = whole.start(4);
  if (start == ELFMAG) return read_elf(file, found);
  for (const VendorPacking& vendor : vendor_packings()) {
    if (vendor.readers.read_container(whole, found)) return;
  }
  if (start == "\x03\x02\x23\x07" || start == "\x07\x23\x02\x03") return found.add_part({"spirv"});
  const std::string name = lower_case(name_of(path));
  if (matches_any({"*.cl", "*.clcpp"}, name)) return found.add_part({"opencl"});

  std::string text = whole.start(start_size);
  if (text.ends_with('\0')) text.pop_back();  // Run-time compilers end their text with a null.
  const bool is_text = text.find('\0') == std::string::npos;
  if (is_text) {
    for (const VendorPacking& vendor : vendor_packings()) {
      if (vendor.readers.read_text != nullptr && vendor.readers.read_text(text, found)) return;
    }
  }
  if (!is_text || has_device_code_name(name)) throw Error("it is of no known format");
}

std::vector<CodeArchive> code_archives_of(const std::string& path, const VendorPacking& vendor) {
  if (vendor.code_archives == nullptr) return {};
  const Fd file = Fd::open(path);
  const MappedFile mapped(file);
  return vendor.code_archives(sections_of(file, ElfView(mapped.bytes())));
}

}  // namespace kpack
