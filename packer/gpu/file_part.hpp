#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/fd.hpp"

namespace kpack {

// A checked view of a stretch of a file, read piece by piece. A library has thousands of headers
// spread over hundreds of MB, and through a mapping all that lies near them would count as our
// memory.
class FilePart {
 public:
  explicit FilePart(const Fd& file) : file_(&file), size_(file.size()) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] FilePart part(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] FilePart from(std::uint64_t offset) const { return part(offset, size_ - offset); }
  // Fewer bytes come back where it ends first.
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
