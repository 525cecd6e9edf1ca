#include "gpu/file_part.hpp"

#include <algorithm>
#include <cstring>

namespace kpack {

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

}  // namespace kpack
