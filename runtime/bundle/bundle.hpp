#pragma once

#include <string>
#include <string_view>

#include "base/fd.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "bundle/trailer.hpp"

namespace kpack {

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
  void check_launcher() const;
  void read_tables();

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
