// zstd, one frame at a time.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace kpack {

constexpr int default_level = 3;  // On CUDA's libraries, higher levels gain little.
constexpr int highest_level = 19;

// Two compressors give the same bytes if this is the same.
std::string describe_compression(int level);

class Compressor {
 public:
  explicit Compressor(int level);
  // The result lies in the buffer, which grows as needed.
  std::string_view compress(std::string_view plain, std::string& buffer);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  int level_;
};

class Decompressor {
 public:
  Decompressor();
  // The result is good until the next call. Throws if the frame is bad or holds more than `most`.
  std::string_view decompress(std::string_view packed, std::size_t most);

 private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string buffer_;
};

// A frame that the zstd program passes over, so that the payload stays an ordinary .tar.zst.
constexpr std::size_t skippable_header_size = 8;
std::string skippable_frame(std::string_view content);

}  // namespace kpack
