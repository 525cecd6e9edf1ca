// The index says where each frame lies in the file, and where each file lies in the tar.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.hpp"

namespace kpack {

constexpr std::size_t frame_size = 4U << 20U;  // The most that one frame holds.
constexpr std::size_t large_file = 1U << 20U;  // From this size on, a file has frames of its own.

enum class EntryKind : std::uint8_t { folder, link, data, program, library };

// Why an entry was packed. The numbers are part of the format.
enum class Reason : std::uint8_t {
  folder,       // It holds other entries.
  tests,        // --tests
  data,         // --data
  kernels,      // --kernels
  lib,          // --lib
  needed,       // DT_NEEDED of the entry's cause.
  interpreter,  // PT_INTERP of the cause.
  glibc,        // Goes with the cause, a libc.
  locale,       // A locale or character set, for the cause.
  loader,       // Our own.
  companion,    // The cause opens or reads it at run time, by one of our rules.
  traced,       // The cause opened it under --trace.
  licence,      // Of the cause.
  project,      // It lies in the source or build tree of CTest's tests.
  tool,         // A test's command names it, or it goes with the cause, which is such a program.
  python,       // Part of the interpreter or of a distribution, or made for them.
};

struct Entry {
  std::string path;
  EntryKind kind = EntryKind::data;
  Reason reason = Reason::folder;
  std::uint16_t mode = 0;
  std::string cause;   // The entry that pulled this one in, if any.
  std::string target;  // Of a link.
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  // Of the content, in the tar.
  Digest digest;
  // For a library, how many before it have the same content. It is counted on reading. ld.so takes
  // two names of one inode for one library, so these must not share a file in the cache.
  std::uint32_t duplicate_index = 0;

  [[nodiscard]] bool is_file() const { return kind >= EntryKind::data; }
};

struct Frame {
  std::uint64_t packed_offset = 0;  // From the start of the payload.
  std::uint64_t offset = 0;         // In the tar.
  std::uint32_t packed_size = 0;
  std::uint32_t size = 0;
  Digest packed_digest;
  Digest digest;
};

struct Index {
  std::vector<Frame> frames;
  std::vector<Entry> entries;  // A folder comes before what it holds.

  // The frame that holds this byte of the tar.
  [[nodiscard]] std::size_t frame_at(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t payload_size() const;
};

// A file's digest is that of its content. For a file of several frames it is that of their
// digests, so that every core can help.
Digest combine_digests(const std::vector<Digest>& parts);

// The digest that the frames give to a large file.
Digest digest_from_frames(const Index& index, const Entry& entry);

std::string encode_index(const Index& index);
// Refuses an index by which a file could land outside its folder, or behind a link.
Index decode_index(std::string_view bytes);

}  // namespace kpack
