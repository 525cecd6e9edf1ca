#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/fd.hpp"

namespace kpack {

// A bounds-checked view of a range of a file, which is read piece by piece. A library has thousands
// of headers spread over hundreds of MB. If it were mapped instead, all the pages near those
// headers would count as the packer's memory.
class FilePart {
 public:
  explicit FilePart(const Fd& file) : file_(&file), size_(file.size()) {}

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

}  // namespace kpack
