// The index says where each frame lies in the file, and where each file lies in the tar.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.hpp"

namespace kpack {

constexpr std::size_t frame_size = 4U << 20U;  // The most bytes that one frame holds, uncompressed.
constexpr std::size_t large_file = 1U << 20U;  // From this size on, a file has frames of its own.

enum class EntryKind : std::uint8_t { folder, link, data, program, library };

// Why an entry was packed. The numbers are part of the format.
enum class Reason : std::uint8_t {
  folder,       // The entry is a folder of other entries.
  tests,        // --tests
  data,         // --data
  kernels,      // --kernels
  lib,          // --lib
  needed,       // A DT_NEEDED library of Entry::cause.
  interpreter,  // The PT_INTERP of the cause.
  glibc,        // A part of glibc, whose libc is the cause.
  locale,       // A locale or character set that the cause may load.
  loader,       // A file of kpack's own.
  companion,    // A built-in rule says that the cause opens the entry at run time.
  traced,       // The cause opened the entry under --trace.
  licence,      // The licence of the cause.
  project,      // The entry is in a project's source or build tree.
  tool,         // A program that a test's command names, or a file that goes with one.
  python,       // Part of the Python interpreter or of a distribution, or generated for them.
  by_name,      // The cause can call dlopen, and the name of the entry is known to it.
  time_zone,    // The cause names a time zone, or may.
};

struct Entry {
  std::string path;
  EntryKind kind = EntryKind::data;
  Reason reason = Reason::folder;
  std::uint16_t mode = 0;
  std::string cause;   // The entry that pulled this one in, if any.
  std::string target;  // The target of a symbolic link.
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  // Where the content starts in the tar.
  Digest digest;
  // The number of earlier libraries with the same content, counted when the index is read. ld.so
  // treats two names of one inode as one library, so duplicates must not share a file in the cache.
  std::uint32_t duplicate_index = 0;
  std::optional<std::int64_t> modified;  // In nanoseconds. Only the user's files have a time.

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
  std::vector<Entry> entries;  // A folder comes before its contents.

  // Returns the position in `frames` of the frame that holds byte `offset` of the tar.
  [[nodiscard]] std::size_t frame_at(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t payload_size() const;
};

// Returns a file's digest, given the digests of its `parts`, one for each frame. A file of one part
// has that part's digest. A longer file has the digest of its parts' digests, so that the parts can
// be hashed in parallel.
Digest combine_digests(const std::vector<Digest>& parts);

// Returns the digest of the large file `entry`, computed from the digests of its frames in `index`.
Digest digest_from_frames(const Index& index, const Entry& entry);

std::string encode_index(const Index& index);
// Parses `bytes`. Throws if an entry could be unpacked outside its folder, or through a link.
Index decode_index(std::string_view bytes);

}  // namespace kpack
