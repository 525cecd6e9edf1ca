// The trailer ends a bundle, and says where the payload, the index and the manifest are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"

namespace kpack {

constexpr std::uint32_t format_version = 2;  // The version written. Earlier versions are read too.
constexpr std::size_t trailer_size = 104;

struct Trailer {
  std::uint64_t payload_offset = 0;
  std::uint64_t index_offset = 0;
  std::uint64_t manifest_offset = 0;
  Digest launcher_digest;
  Digest tables_digest;  // The digest of the index and the manifest, as they are stored.
  std::uint32_t version = format_version;
};

std::string encode_trailer(const Trailer& trailer);
// Returns the trailer of `file`. Throws Fault::damaged if it is missing, corrupted or too new.
Trailer read_trailer(const Fd& file);

// Returns whether `file` ends with a bundle's magic, in any format version.
bool has_trailer(const Fd& file);
bool is_bundle(const std::string& path);

// Returns the Fault::damaged error for the bundle `file`. `what` describes the damage.
Error damaged(const Fd& file, std::string_view what);

}  // namespace kpack
