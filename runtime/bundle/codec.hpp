// zstd compression and decompression, one frame at a time.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace kpack {

constexpr int default_level = 3;  // On GPU toolkits' libraries, higher levels gain little.
constexpr int highest_level = 19;

// Returns zstd's version and `level` as text. Compressors with the same text give the same bytes.
std::string describe_compression(int level);

class Compressor {
 public:
  explicit Compressor(int level);
  // Compresses `plain` into `buffer`, which grows as needed, and returns the part that was filled.
  std::string_view compress(std::string_view plain, std::string& buffer);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  int level_;
};

class Decompressor {
 public:
  Decompressor();
  // Returns the content of the frame `packed`, which stays valid until the next call. Throws if the
  // frame is invalid or expands to more than `most` bytes.
  std::string_view decompress(std::string_view packed, std::size_t most);

 private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string buffer_;
};

// A skippable frame wraps `content` that zstd ignores, so the payload stays an ordinary .tar.zst.
constexpr std::size_t skippable_header_size = 8;
std::string skippable_frame(std::string_view content);

}  // namespace kpack
