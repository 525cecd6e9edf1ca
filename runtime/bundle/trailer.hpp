// The last bytes of a bundle, which lead to all the others.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"

namespace kpack {

constexpr std::uint32_t format_version = 2;  // What is written. Every earlier one is read.
constexpr std::size_t trailer_size = 104;

struct Trailer {
  std::uint64_t payload_offset = 0;
  std::uint64_t index_offset = 0;
  std::uint64_t manifest_offset = 0;
  Digest launcher_digest;
  Digest tables_digest;  // Of the index and the manifest, as they are stored.
  std::uint32_t version = format_version;
};

std::string encode_trailer(const Trailer& trailer);
// Throws Fault::damaged.
Trailer read_trailer(const Fd& file);

// Whether the file ends as a bundle does, of any format version.
bool has_trailer(const Fd& file);
bool is_bundle(const std::string& path);

// The error for a bundle that is not as it was written.
Error damaged(const Fd& file, std::string_view what);

}  // namespace kpack
