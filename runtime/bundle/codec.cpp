#include "bundle/codec.hpp"

#include <zstd.h>

#include <cstdint>
#include <new>

#include "base/bytes.hpp"
#include "base/format.hpp"
#include "bundle/frame_buffer.hpp"

namespace kpack {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw Error(sformat("zstd: {}", ZSTD_getErrorName(result)));
  return result;
}

}  // namespace

std::string describe_compression(int level) {
  return sformat("zstd {}, level {}", ZSTD_versionString(), level);
}

Compressor::Compressor(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), level_(level) {
  if (!context_) throw std::bad_alloc();
}

std::string_view Compressor::compress(std::string_view plain, std::string& buffer) {
  const std::size_t room = ZSTD_compressBound(plain.size());
  if (buffer.size() < room) buffer.resize(room);
  return {buffer.data(), checked(ZSTD_compressCCtx(context_.get(), buffer.data(), room,
                                                   plain.data(), plain.size(), level_))};
}

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::string_view Decompressor::decompress(std::string_view packed, std::size_t most) {
  // zstd's values for "unknown" and "error" are huge, so the size limit refuses them too.
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > most) throw Error("a frame has a bad header, or is over the size limit");
  char* room = room_in(buffer_, size).data();
  return {room,
          checked(ZSTD_decompressDCtx(context_.get(), room, size, packed.data(), packed.size()))};
}

std::string skippable_frame(std::string_view content) {
  std::string frame;
  append(frame, std::uint32_t{ZSTD_MAGIC_SKIPPABLE_START});
  append(frame, static_cast<std::uint32_t>(content.size()));
  return frame += content;
}

}  // namespace kpack
