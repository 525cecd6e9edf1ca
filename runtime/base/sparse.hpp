// Reads and copies files that may be mostly holes, as core files and pruned libraries are.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/fd.hpp"

namespace kpack {

// Returns the bytes that a copy of the file with `status` needs on disk, at most.
std::uint64_t room_for_copy(const FileStatus& status);

using TakePiece = std::function<void(std::uint64_t offset, std::string_view bytes)>;

// Passes the first `size` bytes of `file` to `take`, in order, in pieces of at most `piece` bytes.
// Holes are passed over. A piece of nothing but zeros comes as an empty piece at that piece's end.
void read_sparse(const Fd& file, std::uint64_t size, std::size_t piece, const TakePiece& take);

// Writes `bytes` at `offset` of `file`, apart from each 4 KiB of zeros, which stays as it was.
void write_sparse(const Fd& file, std::uint64_t offset, std::string_view bytes);

// Extends `file` with a hole, up to `size` bytes.
void extend_file(const Fd& file, std::uint64_t size);

// Makes the empty file `to` a copy of `from`, with shared blocks if the file system has reflinks.
// Calls `progress` with the bytes written so far. That function may throw, to give up.
void copy_sparse(const Fd& from, const Fd& to, const std::function<void(std::uint64_t)>& progress);

}  // namespace kpack
