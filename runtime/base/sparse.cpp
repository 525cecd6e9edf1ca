#include "base/sparse.hpp"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "base/error.hpp"

namespace kpack {
namespace {

bool is_all_zeros(std::string_view bytes) {
  return bytes.front() == 0 && std::memcmp(bytes.data(), &bytes[1], bytes.size() - 1) == 0;
}

// Returns the offset of the next data or hole. A file system that cannot tell gives `otherwise`.
std::uint64_t seek(const Fd& file, std::uint64_t from, int what, std::uint64_t otherwise) {
  const off_t found = lseek(file.get(), static_cast<off_t>(from), what);
  if (found >= 0) return static_cast<std::uint64_t>(found);
  return errno == ENXIO ? UINT64_MAX : otherwise;
}

// ext4 writes faster to blocks that are reserved. If that fails, the write tells whether it
// matters.
void reserve_and_write(const Fd& file, std::uint64_t offset, std::string_view bytes) {
  if (bytes.empty()) return;
  fallocate(file.get(), 0, static_cast<off_t>(offset), static_cast<off_t>(bytes.size()));
  file.write_at(offset, bytes);
}

}  // namespace

std::uint64_t room_for_copy(const FileStatus& status) {
  constexpr std::uint64_t bytes_in_a_block = 512;
  return std::min<std::uint64_t>(status.st_size, status.st_blocks * bytes_in_a_block);
}

void read_sparse(const Fd& file, std::uint64_t size, std::size_t piece, const TakePiece& take) {
  std::string buffer;
  for (std::uint64_t at = 0; (at = seek(file, at, SEEK_DATA, at)) < size;) {
    const std::uint64_t end = std::clamp(seek(file, at, SEEK_HOLE, size), at + 1, size);
    for (; at < end; at += buffer.size()) {
      buffer.resize(std::min<std::uint64_t>(piece, end - at));
      file.read_at(at, std::span(buffer));
      is_all_zeros(buffer) ? take(at + buffer.size(), {}) : take(at, buffer);
    }
  }
}

void write_sparse(const Fd& file, std::uint64_t offset, std::string_view bytes) {
  constexpr std::size_t block = 4096;
  std::size_t done = 0;
  for (std::size_t at = 0; at < bytes.size(); at += block) {
    const std::string_view piece = bytes.substr(at, block);
    if (!is_all_zeros(piece)) continue;
    reserve_and_write(file, offset + done, bytes.substr(done, at - done));
    done = at + piece.size();
  }
  reserve_and_write(file, offset + done, bytes.substr(done));
}

void extend_file(const Fd& file, std::uint64_t size) {
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0) throw os_error("write", file.name());
}

void copy_sparse(const Fd& from, const Fd& to, const std::function<void(std::uint64_t)>& progress) {
  if (ioctl(to.get(), FICLONE, from.get()) == 0) return;
  constexpr std::size_t piece = std::size_t{256} * 1024;
  const std::uint64_t size = from.size();
  std::uint64_t written = 0;
  read_sparse(from, size, piece, [&](std::uint64_t offset, std::string_view bytes) {
    progress(written += bytes.size());
    to.write_at(offset, bytes);
  });
  extend_file(to, size);
}

}  // namespace kpack
