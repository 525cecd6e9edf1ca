// Opening a bundle. The trailer ends the file, and says where the payload, the index and the
// manifest are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/fd.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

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

// Returns whether `file` ends with a bundle's magic, in any format version.
bool has_trailer(const Fd& file);
bool is_bundle(const std::string& path);

// Returns the Fault::damaged error for the bundle `file`. `what` describes the damage.
Error damaged(const Fd& file, std::string_view what);

// An open bundle. Opening verifies everything except the payload, whose frames are verified as they
// are read. Damage throws an Error with Fault::damaged.
class Bundle {
 public:
  explicit Bundle(Fd file);
  static Bundle open(const std::string& path);

  [[nodiscard]] const Fd& file() const { return file_; }
  [[nodiscard]] const Trailer& trailer() const { return trailer_; }
  [[nodiscard]] const Index& index() const { return index_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  // Returns an id that two bundles share only if they have the same index and manifest.
  [[nodiscard]] std::string id() const { return trailer_.tables_digest.hex(); }

  // Returns an id that also covers the launcher, so that only identical files share it.
  [[nodiscard]] std::string fingerprint() const { return id() + trailer_.launcher_digest.hex(); }

 private:
  Fd file_;
  Trailer trailer_;
  Index index_;
  Manifest manifest_;
};

// Reads and decompresses the frames of a bundle. Each thread needs its own FrameReader.
class FrameReader {
 public:
  // Returns the verified content of `frame`, which stays valid until the next call.
  std::string_view read(const Bundle& bundle, const Frame& frame);

 private:
  std::string packed_;
  Decompressor decompressor_;
};

}  // namespace kpack
