#include "bundle/index.hpp"

#include <algorithm>
#include <limits>
#include <memory_resource>
#include <span>
#include <unordered_map>

#include "base/bytes.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/limits.hpp"

namespace kpack {
namespace {

constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();

std::uint64_t read_count(ByteReader& reader, std::string_view what, std::size_t most) {
  const auto count = reader.next<std::uint64_t>();
  if (count > most) throw Error(sformat("it has {} {}, and the limit is {}", count, what, most));
  return count;
}

Frame read_frame(ByteReader& reader, const Frame& previous) {
  Frame frame;
  frame.packed_offset = previous.packed_offset + previous.packed_size;
  frame.offset = previous.offset + previous.size;
  frame.packed_size = reader.next<std::uint32_t>();
  frame.size = reader.next<std::uint32_t>();
  frame.packed_digest = reader.next<Digest>();
  frame.digest = reader.next<Digest>();
  if (frame.size == 0 || frame.size > frame_size || frame.packed_size > 2 * frame_size) {
    throw Error("a frame has an impossible size");
  }
  return frame;
}

Entry read_entry(ByteReader& reader) {
  Entry entry;
  entry.path = reader.next_text();
  entry.kind = reader.next<EntryKind>();
  entry.reason = reader.next<Reason>();
  entry.mode = reader.next<std::uint16_t>();
  entry.cause = reader.next_text();
  entry.target = reader.next_text();
  entry.size = reader.next<std::uint64_t>();
  entry.offset = reader.next<std::uint64_t>();
  entry.digest = reader.next<Digest>();
  if (std::max({entry.path.size(), entry.cause.size(), entry.target.size()}) > longest_path) {
    throw Error(sformat("it has a path of over {} bytes", longest_path));
  }
  if (entry.kind > EntryKind::library || (!entry.is_file() && entry.size != 0) ||
      entry.reason > Reason::time_zone || entry.mode > 0777) {
    throw Error(sformat("the entry for {} makes no sense", entry.path));
  }
  return entry;
}

void check_entries(const Index& index, std::uint64_t tar_size) {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string_view, EntryKind> seen(index.entries.size() + 1, &memory);
  seen.emplace("", EntryKind::folder);
  const auto is_folder = [&](std::string_view path) {
    const auto found = seen.find(path);
    return found != seen.end() && found->second == EntryKind::folder;
  };
  std::uint64_t end_of_previous = 0;
  std::string_view last_folder;
  for (const Entry& entry : index.entries) {
    const std::string_view path = entry.path;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    // The parent of "/a" is "/", which is no entry.
    const std::size_t start = path.size() - name.size();
    const std::string_view parent = path.substr(0, start > 1 ? start - 1 : start);
    if (name.empty() || name == "." || name == ".." ||
        (parent != last_folder && !is_folder(parent)) || !seen.emplace(path, entry.kind).second) {
      throw Error(sformat("{} is not a safe path", entry.path));
    }
    last_folder = parent;
    if (!entry.is_file()) continue;
    if (entry.offset < end_of_previous || entry.offset > tar_size ||
        entry.size > tar_size - entry.offset) {
      throw Error(sformat("{} lies outside its place in the payload", entry.path));
    }
    end_of_previous = entry.offset + entry.size;
  }
}

}  // namespace

std::size_t Index::frame_at(std::uint64_t offset) const {
  const auto after = std::partition_point(
      frames.begin(), frames.end(), [&](const Frame& frame) { return frame.offset <= offset; });
  return static_cast<std::size_t>(after - frames.begin()) - 1;
}

std::uint64_t Index::payload_size() const {
  return frames.empty() ? 0 : frames.back().packed_offset + frames.back().packed_size;
}

Digest combine_digests(const std::vector<Digest>& parts) {
  if (parts.size() == 1) return parts.front();
  std::string bytes;
  for (const Digest& part : parts) append(bytes, part);
  return digest_of(bytes);
}

Digest digest_from_frames(const Index& index, const Entry& entry) {
  std::vector<Digest> parts;
  const std::size_t last = index.frame_at(entry.offset + entry.size - 1);
  for (std::size_t i = index.frame_at(entry.offset); i <= last; ++i) {
    parts.push_back(index.frames[i].digest);
  }
  return combine_digests(parts);
}

std::string encode_index(const Index& index) {
  std::string out;
  append(out, std::uint64_t{index.frames.size()});
  for (const Frame& frame : index.frames) {
    append(out, frame.packed_size);
    append(out, frame.size);
    append(out, frame.packed_digest);
    append(out, frame.digest);
  }
  append(out, std::uint64_t{index.entries.size()});
  for (const Entry& entry : index.entries) {
    append_text(out, entry.path);
    append(out, entry.kind);
    append(out, entry.reason);
    append(out, entry.mode);
    append_text(out, entry.cause);
    append_text(out, entry.target);
    append(out, entry.size);
    append(out, entry.offset);
    append(out, entry.digest);
  }
  for (const Entry& entry : index.entries) append(out, entry.modified.value_or(no_time));
  return out;
}

Index decode_index(std::string_view bytes) {
  Index index;
  ByteReader reader(bytes);
  std::unordered_map<std::string, std::uint32_t> libraries_by_digest;
  Frame last;
  for (auto left = read_count(reader, "frames", most_frames); left > 0; --left) {
    last = index.frames.emplace_back(read_frame(reader, last));
  }
  const std::uint64_t count = read_count(reader, "files and folders", most_entries);
  constexpr std::size_t smallest_entry = 32;
  index.entries.reserve(std::min(count, bytes.size() / smallest_entry));
  for (auto left = count; left > 0; --left) {
    Entry& entry = index.entries.emplace_back(read_entry(reader));
    if (entry.kind == EntryKind::library)
      entry.duplicate_index = libraries_by_digest[entry.digest.hex()]++;
  }
  // An index of format 1 ends here.
  for (Entry& entry : reader.at_end() ? std::span<Entry>() : index.entries) {
    if (const auto time = reader.next<std::int64_t>(); time != no_time) entry.modified = time;
  }
  if (!reader.at_end()) throw Error("the index has bytes left over");
  check_entries(index, last.offset + last.size);
  return index;
}

}  // namespace kpack
