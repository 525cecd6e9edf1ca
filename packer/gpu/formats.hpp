// What the vendors' readers of device code share.
#pragma once

#include <string>

#include "gpu/device_code.hpp"
#include "gpu/file_part.hpp"

namespace kpack {

struct FoundCode {
  DeviceCode code;
  VendorVersions toolkits;  // The compiler's version, where the code states it.

  // Counts an image for each of `targets`, and records them as one part. A part that `is_empty`
  // need not fit any GPU. A linker may make such a part for its default architecture.
  void add_part(const Strings& targets, bool is_empty = false);
};

enum class Compression { zlib, zstd };
// Returns up to `most` bytes from the start of the decompressed `stream`.
std::string decompress_start(const FilePart& stream, Compression method, std::size_t most);

}  // namespace kpack
