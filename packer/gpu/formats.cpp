#include "gpu/formats.hpp"

#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <set>

namespace kpack {
namespace {

// zstd outputs nothing until it has a whole block, of up to 128 KiB.
constexpr std::size_t spare_input = std::size_t{256} * 1024;

std::size_t inflate_zlib(std::string& packed, std::string& plain) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_out = static_cast<uInt>(plain.size())};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const int result = inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  if (result != Z_OK && result != Z_STREAM_END) throw Error("its zlib stream is damaged");
  return stream.total_out;
}

std::size_t inflate_zstd(const std::string& packed, std::string& plain) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                        ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{plain.data(), plain.size(), 0};
  if (ZSTD_isError(ZSTD_decompressStream(context.get(), &output, &input)) != 0) {
    throw Error("its zstd stream is damaged");
  }
  return output.pos;
}

}  // namespace

void FoundCode::add_part(const Strings& targets, bool is_empty) {
  for (const auto& target : targets) ++code.images[target];
  const std::set<std::string> distinct(targets.begin(), targets.end());
  if (!is_empty && !distinct.empty()) code.parts.emplace(distinct.begin(), distinct.end());
}

std::string decompress_start(const FilePart& stream, Compression method, std::size_t most) {
  std::string packed = stream.start(most + spare_input);
  std::string plain(most, '\0');
  plain.resize(method == Compression::zlib ? inflate_zlib(packed, plain)
                                           : inflate_zstd(packed, plain));
  return plain;
}

}  // namespace kpack
