#include "bundle/frame_buffer.hpp"

#include <sys/mman.h>

#include <memory>

namespace kpack {

std::span<char> room_in(std::string& buffer, std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (size < huge_page) {
    if (buffer.size() < size) buffer.resize(size);
    return {buffer.data(), size};
  }
  const std::size_t whole_pages = (size + huge_page - 1) / huge_page * huge_page;
  const std::size_t with_slack = whole_pages + huge_page;
  const bool grows = buffer.size() < with_slack;
  if (grows) {
    buffer.clear();
    buffer.reserve(with_slack);
  }
  void* start = buffer.data();
  std::size_t space = with_slack;
  std::align(huge_page, whole_pages, start, space);
  if (grows) {
    madvise(start, whole_pages, MADV_HUGEPAGE);  // This must come before the pages are touched.
    buffer.resize(with_slack);
  }
  return {static_cast<char*>(start), size};
}

}  // namespace kpack
