#include "gpu/inventory.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <set>
#include <utility>

#include "base/path.hpp"
#include "elf/elf_view.hpp"

namespace kpack {
namespace {

// zstd outputs nothing until it has a whole block, of up to 128 KiB.
constexpr std::size_t spare_input = std::size_t{256} * 1024;

std::size_t inflate_zlib(std::string& packed, std::string& plain) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_out = static_cast<uInt>(plain.size())};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const int result = inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  if (result != Z_OK && result != Z_STREAM_END) throw Error("its zlib stream is damaged");
  return stream.total_out;
}

std::size_t inflate_zstd(const std::string& packed, std::string& plain) {
  ZSTD_DCtx* context = ZSTD_createDCtx();
  if (context == nullptr) throw std::bad_alloc();
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{plain.data(), plain.size(), 0};
  const std::size_t result = ZSTD_decompressStream(context, &output, &input);
  ZSTD_freeDCtx(context);
  if (ZSTD_isError(result) != 0) throw Error("its zstd stream is damaged");
  return output.pos;
}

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

FilePart FilePart::part(std::uint64_t offset, std::uint64_t size) const {
  if (offset > size_ || size > size_ - offset) throw ByteView::past_the_end();
  FilePart inner = *this;
  inner.offset_ += offset;
  inner.size_ = size;
  return inner;
}

std::string FilePart::start(std::uint64_t most) const {
  return file_->read_at(offset_, std::min(most, size_));
}

// The text is usually near `offset`, so the window starts small.
std::optional<std::uint64_t> FilePart::find(std::string_view text, std::uint64_t offset) const {
  constexpr std::uint64_t widest = std::uint64_t{256} * 1024;
  for (std::uint64_t window = 256; offset < size_; window = std::min(2 * window, widest)) {
    const std::string bytes = from(offset).start(window + text.size());
    if (const void* found = memmem(bytes.data(), bytes.size(), text.data(), text.size())) {
      return offset + static_cast<std::uint64_t>(static_cast<const char*>(found) - bytes.data());
    }
    offset += window;
  }
  return std::nullopt;
}

void FoundCode::add_part(const Strings& targets, bool is_empty) {
  for (const auto& target : targets) ++code.images[target];
  const std::set<std::string> distinct(targets.begin(), targets.end());
  if (!is_empty && !distinct.empty()) code.parts.emplace(distinct.begin(), distinct.end());
}

std::string decompress_start(const FilePart& stream, Compression method, std::size_t most) {
  std::string packed = stream.start(most + spare_input);
  std::string plain(most, '\0');
  plain.resize(method == Compression::zlib ? inflate_zlib(packed, plain)
                                           : inflate_zstd(packed, plain));
  return plain;
}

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

FileEdits prune_device_code(const std::string& path, const Strings& architectures) {
  const Fd file = Fd::open(path);
  const ElfSections sections = sections_of(file, ElfView(MappedFile(file).bytes()));
  FileEdits edits;
  for (const VendorPacking& vendor : vendor_packings()) {
    if (vendor.readers.prune_sections != nullptr)
      vendor.readers.prune_sections(sections, architectures, edits);
  }
  return edits;
}

std::vector<CodeArchive> code_archives_of(const std::string& path, const VendorPacking& vendor) {
  if (vendor.code_archives == nullptr) return {};
  const Fd file = Fd::open(path);
  const MappedFile mapped(file);
  return vendor.code_archives(sections_of(file, ElfView(mapped.bytes())));
}

}  // namespace kpack
