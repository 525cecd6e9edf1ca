#include "gpu/file_edits.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/sparse.hpp"

namespace kpack {

Fd open_scratch_file() {
  const ScratchFolder folder;
  return Fd::open(join_path(folder.path(), "device-code"), O_RDWR | O_CREAT | O_EXCL);
}

void FileEdits::blank(std::uint64_t offset, std::uint64_t size) {
  if (size > 0 && by_end_.emplace(offset + size, Range{offset}).second) blanked_ += size;
}

void FileEdits::draft(std::uint64_t offset, std::string_view bytes) {
  if (!drafts_) drafts_ = open_scratch_file();
  drafts_.write_at(offset, bytes);
}

void FileEdits::replace(std::uint64_t offset, std::uint64_t size, std::uint64_t blanked) {
  if (drafts_.size() < offset + size) extend_file(drafts_, offset + size);
  if (by_end_.emplace(offset + size, Range{offset, true}).second) blanked_ += blanked;
}

void FileEdits::apply(std::uint64_t offset, std::span<char> bytes) const {
  const std::uint64_t last = offset + bytes.size();
  for (auto next = by_end_.upper_bound(offset); next != by_end_.end(); ++next) {
    const auto& [end, range] = *next;
    if (range.start >= last) break;
    const std::uint64_t from = std::max(range.start, offset);
    const std::span part = bytes.subspan(from - offset, std::min(end, last) - from);
    if (range.is_drafted) {
      drafts_.read_at(from, part);
    } else {
      std::ranges::fill(part, '\0');
    }
  }
}

}  // namespace kpack
