// Reads the device code in a file, with no vendor's tools. The vendors' readers share these types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/fd.hpp"
#include "gpu/file_edits.hpp"
#include "gpu/needs.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {

// A bounds-checked view of a range of a file, which is read piece by piece. A library has thousands
// of headers spread over hundreds of MB. If it were mapped instead, all the pages near those
// headers would count as the packer's memory.
class FilePart {
 public:
  explicit FilePart(const Fd& file) : file_(&file), size_(file.size()) {}

  [[nodiscard]] std::uint64_t offset() const { return offset_; }  // In the file.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] FilePart part(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] FilePart from(std::uint64_t offset) const { return part(offset, size_ - offset); }
  // Returns the first `most` bytes, or all of a shorter range.
  [[nodiscard]] std::string start(std::uint64_t most) const;
  [[nodiscard]] bool starts_with(std::string_view text) const { return start(text.size()) == text; }
  [[nodiscard]] std::optional<std::uint64_t> find(std::string_view text,
                                                  std::uint64_t offset) const;

  template <typename T>
  [[nodiscard]] T read(std::uint64_t offset) const {
    return ByteView(from(offset).start(sizeof(T))).template read<T>(0);
  }

 private:
  const Fd* file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_;
};

struct FoundCode {
  DeviceCode code;
  VendorVersions toolkits;  // The compiler's version, where the code states it.

  // Counts an image for each of `targets`, and records them as one part. A part that `is_empty`
  // need not fit any GPU. A linker may make such a part for its default architecture.
  void add_part(const Strings& targets, bool is_empty = false);
};

enum class Compression { zlib, zstd };
// Returns up to `most` bytes from the start of the decompressed `stream`.
std::string decompress_start(const FilePart& stream, Compression method, std::size_t most);

// Adds the code in a file to `found`. Throws at damage, and for a binary file of no known format.
void read_device_code(const std::string& path, FoundCode& found);

// Returns the edits that blank, in the binary at `path`, the code that is of no use on any of
// `architectures`. Throws at damage.
FileEdits prune_device_code(const std::string& path, const Strings& architectures);

// Returns where the binary at `path` looks for archives of its own device code, if anywhere.
std::vector<CodeArchive> code_archives_of(const std::string& path, const VendorPacking& vendor);

}  // namespace kpack
