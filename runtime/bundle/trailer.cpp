#include "bundle/trailer.hpp"

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/codec.hpp"
#include "bundle/limits.hpp"

namespace kpack {
namespace {

// In every format version, a bundle ends with its version, the magic, and a line of text that gives
// the payload's position for `tail -c`.
constexpr std::string_view magic = "kpackbdl";
constexpr std::size_t line_size = 12;
constexpr std::size_t magic_from_end = magic.size() + line_size;
constexpr std::size_t version_from_end = sizeof format_version + magic_from_end;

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

bool is_bundle(const std::string& path) {
  return is_file(path) && has_trailer(Fd::open(path));
}

Error damaged(const Fd& file, std::string_view what) {
  return Error(sformat("{} is damaged: {}", file.name(), what),
               "copy it again from where it was built, or pack it again", Fault::damaged);
}

}  // namespace kpack
