// Changes to the packed copy of a file. The file itself is only read, and no byte of it moves.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include "base/fd.hpp"

namespace kpack {

// Returns a new file in TMPDIR, which has no name and so is gone once it is closed.
Fd open_scratch_file();

class FileEdits {
 public:
  // Makes `size` bytes from `offset` on zeros.
  void blank(std::uint64_t offset, std::uint64_t size);

  // Notes new `bytes` for `offset`, which count only once replace() covers them. They wait in a
  // scratch file, since a toolkit may have more of them than the packer has memory.
  void draft(std::uint64_t offset, std::string_view bytes);
  // Makes `size` bytes from `offset` on what was drafted there, with zeros where nothing was.
  // `blanked` is how many of the file's bytes that saves.
  void replace(std::uint64_t offset, std::uint64_t size, std::uint64_t blanked);

  // Edits `bytes`, which were read from `offset` of the file. Several threads may call this.
  void apply(std::uint64_t offset, std::span<char> bytes) const;

  [[nodiscard]] std::uint64_t blanked_bytes() const { return blanked_; }

 private:
  struct Range {
    std::uint64_t start = 0;
    bool is_drafted = false;
  };

  std::map<std::uint64_t, Range> by_end_;
  Fd drafts_;  // Has each draft at its own offset.
  std::uint64_t blanked_ = 0;
};

}  // namespace kpack
