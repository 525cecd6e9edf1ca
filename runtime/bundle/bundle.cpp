#include "bundle/bundle.hpp"

#include <unordered_set>
#include <utility>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/limits.hpp"

namespace kpack {
namespace {

std::string_view unwrap_table(Decompressor& decompressor, std::string_view frame) {
  return decompressor.decompress(
      ByteView(frame).slice(skippable_header_size, frame.size() - skippable_header_size),
      largest_table);
}

void check_named_files(const Manifest& manifest, const Index& index) {
  std::unordered_set<std::string_view> missing(manifest.paths.rewritten.begin(),
                                               manifest.paths.rewritten.end());
  for (const Suite& suite : manifest.suites) {
    if (!suite.path.empty()) missing.insert(suite.path);
  }
  missing.insert(manifest.python.scripts.begin(), manifest.python.scripts.end());
  for (const auto& [old_path, entry] : manifest.paths.entries) missing.insert(entry);
  for (const Entry& entry : index.entries) missing.erase(entry.path);
  if (!missing.empty()) throw Error(sformat("it lacks the file {}", *missing.begin()));
}

}  // namespace

Bundle::Bundle(Fd file) : file_(std::move(file)), trailer_(read_trailer(file_)) {
  read_tables();
  check_launcher();
}

Bundle Bundle::open(const std::string& path) {
  if (status_of(path) && !is_file(path)) {
    throw Error(sformat("{} is not a file", path), "name a bundle that `kpack bundle` wrote");
  }
  return Bundle(Fd::open(path));
}

void Bundle::check_launcher() const {
  const MappedFile mapped(file_);
  if (digest_of(mapped.bytes().substr(0, trailer_.payload_offset)) != trailer_.launcher_digest) {
    throw damaged(file_, "its launcher fails its check");
  }
}

void Bundle::read_tables() {
  const std::string bytes =
      file_.read_at(trailer_.index_offset, file_.size() - trailer_size - trailer_.index_offset);
  if (digest_of(bytes) != trailer_.tables_digest) {
    throw damaged(file_, "its table of contents fails its check");
  }
  try {
    const std::string_view tables = bytes;
    const std::size_t index_size = trailer_.manifest_offset - trailer_.index_offset;
    Decompressor decompressor;
    index_ = decode_index(unwrap_table(decompressor, tables.substr(0, index_size)));
    manifest_ =
        decode_manifest(unwrap_table(decompressor, tables.substr(index_size)), trailer_.version);
    if (index_.payload_size() != trailer_.index_offset - trailer_.payload_offset) {
      throw Error("its frames do not fill its payload");
    }
    check_named_files(manifest_, index_);
  } catch (const Error& error) {
    throw damaged(file_, error.what());
  }
}

std::string_view FrameReader::read(const Bundle& bundle, const Frame& frame) {
  const std::uint64_t at = bundle.trailer().payload_offset + frame.packed_offset;
  if (packed_.size() < frame.packed_size) packed_.resize(frame.packed_size);
  const std::string_view packed(packed_.data(), frame.packed_size);
  try {
    bundle.file().read_at(at, std::span(packed_.data(), packed.size()));
    if (digest_of(packed) == frame.packed_digest) {
      const std::string_view plain = decompressor_.decompress(packed, frame.size);
      if (plain.size() == frame.size && digest_of(plain) == frame.digest) return plain;
    }
  } catch (const Error& error) {
    throw damaged(bundle.file(), error.what());
  }
  throw damaged(bundle.file(),
                sformat("the {} bytes from byte {} on fail their check", packed.size(), at));
}

}  // namespace kpack
