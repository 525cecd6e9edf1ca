// Readers of the vendors' containers. Each adds what it finds, and throws at damage.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "gpu/device_code.hpp"
#include "gpu/file_part.hpp"

namespace kpack {

struct FoundCode {
  DeviceCode code;
  std::string cuda_version;  // Of the compiler, where a cubin tells it.

  // An empty one, as nvcc's link step makes for its default architecture, need not fit any GPU.
  void add_part(const Strings& targets, bool is_empty = false);
  void note_ptx_version(const std::string& version);
};

constexpr std::string_view fatbin_magic{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr std::string_view offload_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_offload_magic = "CCOB";

// CUDA's fatbin containers, one after another.
void read_fatbins(const FilePart& section, FoundCode& found);
// The same among other data, where what only looks like one is passed over.
void search_for_fatbins(const FilePart& section, FoundCode& found);
void read_cubin(std::string_view elf, FoundCode& found);
// False if the text is not PTX.
bool read_ptx(std::string_view text, FoundCode& found);

// Clang's offload bundles, plain or compressed, one after another.
void read_offload_bundles(const FilePart& section, FoundCode& found);
void read_code_object(std::string_view elf, FoundCode& found);

enum class Compression { zlib, zstd };
// The first bytes of what a stream holds.
std::string decompress_start(const FilePart& stream, Compression method, std::size_t most);

}  // namespace kpack
