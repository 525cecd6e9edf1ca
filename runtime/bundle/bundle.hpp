#pragma once

#include <string>
#include <string_view>

#include "base/fd.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "bundle/trailer.hpp"

namespace kpack {

// An open bundle. Opening checks all but the payload, whose frames are checked as they are read.
// Damage throws Fault::damaged.
class Bundle {
 public:
  explicit Bundle(Fd file);
  static Bundle open(const std::string& path);

  [[nodiscard]] const Fd& file() const { return file_; }
  [[nodiscard]] const Trailer& trailer() const { return trailer_; }
  [[nodiscard]] const Index& index() const { return index_; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  // The same for two bundles only if they hold the same.
  [[nodiscard]] std::string id() const { return trailer_.tables_digest.hex(); }

  // The same only if every byte is.
  [[nodiscard]] std::string fingerprint() const { return id() + trailer_.launcher_digest.hex(); }

 private:
  void check_launcher() const;
  void read_tables();

  Fd file_;
  Trailer trailer_;
  Index index_;
  Manifest manifest_;
};

// Reads frames. Each thread needs its own.
class FrameReader {
 public:
  // The checked content, good until the next call.
  std::string_view read(const Bundle& bundle, const Frame& frame);

 private:
  std::string packed_;
  Decompressor decompressor_;
};

}  // namespace kpack
