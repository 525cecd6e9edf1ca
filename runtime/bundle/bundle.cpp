#include "bundle/bundle.hpp"

#include <array>
#include <unordered_set>
#include <utility>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "bundle/frame_buffer.hpp"
#include "bundle/limits.hpp"

namespace kpack {
namespace {

// In every format version, a bundle ends with its version, the magic, and a line of text that gives
// the payload's position for `tail -c`.
constexpr std::string_view magic = "kpackbdl";
constexpr std::size_t line_size = 12;
constexpr std::size_t magic_from_end = magic.size() + line_size;
constexpr std::size_t version_from_end = sizeof format_version + magic_from_end;

// The result lives as long as `decompressor` does.
std::string_view unwrap_table(Decompressor&& decompressor, std::string_view frame) {
  return decompressor.decompress(
      ByteView(frame).slice(skippable_header_size, frame.size() - skippable_header_size),
      largest_table);
}

void check_named_files(const Manifest& manifest, const Index& index) {
  std::unordered_set<std::string_view> missing;
  for (const Suite& suite : manifest.suites) {
    if (!suite.path.empty()) missing.insert(suite.path);
  }
  missing.insert(manifest.python.scripts.begin(), manifest.python.scripts.end());
  for (const auto& [old_path, entry] : manifest.paths.entries) missing.insert(entry);
  for (const Entry& entry : index.entries) missing.erase(entry.path);
  if (!missing.empty()) throw Error(sformat("it lacks the file {}", *missing.begin()));
}

// Returns the trailer of `file`. Throws Fault::damaged if it is missing, corrupted or too new.
Trailer read_trailer(const Fd& file) {
  if (!has_trailer(file)) {
    throw Error(sformat("{} is damaged, or is not a bundle: it does not end as one", file.name()),
                "a bundle that was cut short or stripped loses its end; copy it again",
                Fault::damaged);
  }
  const std::uint64_t start = file.size() - trailer_size;
  const std::string bytes = file.read_at(start, trailer_size);
  const auto version = ByteView(bytes).read<std::uint32_t>(trailer_size - version_from_end);
  if (version == 0 || version > format_version) {
    throw Error(sformat("{} is damaged, or is from a newer kpack: its format is {}, and this kpack "
                        "reads up to {}",
                        file.name(), version, format_version),
                "copy it again, or open it with the kpack that made it", Fault::damaged);
  }

  ByteReader reader(std::string_view(bytes).substr(skippable_header_size));
  const Trailer trailer{reader.next<std::uint64_t>(), reader.next<std::uint64_t>(),
                        reader.next<std::uint64_t>(), reader.next<Digest>(),
                        reader.next<Digest>(),        version};
  if (encode_trailer(trailer) != bytes) throw damaged(file, "its trailer fails its check");
  if (trailer.payload_offset > trailer.index_offset ||
      trailer.index_offset > trailer.manifest_offset || trailer.manifest_offset > start ||
      start - trailer.index_offset > 2 * largest_table) {
    throw damaged(file, "its length is not the one that its trailer gives");
  }
  return trailer;
}

}  // namespace

std::string encode_trailer(const Trailer& trailer) {
  std::string out;
  append(out, trailer.payload_offset);
  append(out, trailer.index_offset);
  append(out, trailer.manifest_offset);
  append(out, trailer.launcher_digest);
  append(out, trailer.tables_digest);
  append(out, digest_of(out));
  append(out, trailer.version);
  out += magic;
  out += sformat("{:011}\n", trailer.payload_offset + 1);
  return skippable_frame(out);
}

bool has_trailer(const Fd& file) {
  const std::uint64_t size = file.size();
  return size >= trailer_size && file.read_at(size - magic_from_end, magic.size()) == magic;
}

bool is_bundle(const std::string& path) {
  return is_file(path) && has_trailer(Fd::open(path));
}

Error damaged(const Fd& file, std::string_view what) {
  return Error(sformat("{} is damaged: {}", file.name(), what),
               "copy it again from where it was built, or pack it again", Fault::damaged);
}

// Every start waits for this, so the parts are read side by side.
Bundle::Bundle(Fd file) : file_(std::move(file)), trailer_(read_trailer(file_)) {
  const std::string tables =
      file_.read_at(trailer_.index_offset, file_.size() - trailer_size - trailer_.index_offset);
  if (digest_of(tables) != trailer_.tables_digest) {
    throw damaged(file_, "its table of contents fails its check");
  }
  const MappedFile mapped(file_);
  const std::string_view index =
      std::string_view(tables).substr(0, trailer_.manifest_offset - trailer_.index_offset);
  const std::string_view manifest = std::string_view(tables).substr(index.size());
  const std::array<std::function<void()>, 3> steps{
      [&] { index_ = decode_index(unwrap_table(Decompressor(), index)); },
      [&] {
        if (digest_of(mapped.bytes().substr(0, trailer_.payload_offset)) !=
            trailer_.launcher_digest)
          throw Error("its launcher fails its check");
      },
      [&] {
        manifest_ = decode_manifest(unwrap_table(Decompressor(), manifest), trailer_.version);
      }};
  try {
    parallel_for(steps.size(), [&](std::size_t step, std::size_t /*worker*/) { steps.at(step)(); });
    if (index_.payload_size() != trailer_.index_offset - trailer_.payload_offset) {
      throw Error("its frames do not fill its payload");
    }
    check_named_files(manifest_, index_);
  } catch (const Error& error) {
    throw damaged(file_, error.what());
  }
}

Bundle Bundle::open(const std::string& path) {
  if (status_of(path) && !is_file(path)) {
    throw Error(sformat("{} is not a file", path), "name a bundle that `kpack bundle` wrote");
  }
  return Bundle(Fd::open(path));
}

std::string_view FrameReader::read(const Bundle& bundle, const Frame& frame) {
  const std::uint64_t at = bundle.trailer().payload_offset + frame.packed_offset;
  const std::span room = room_in(packed_, frame.packed_size);
  const std::string_view packed(room.data(), room.size());
  try {
    bundle.file().read_at(at, room);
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
