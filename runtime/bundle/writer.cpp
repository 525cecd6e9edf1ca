#include "bundle/writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <tuple>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/bundle.hpp"
#include "bundle/frame_writer.hpp"
#include "bundle/layout.hpp"
#include "bundle/limits.hpp"

namespace kpack {
namespace {

constexpr time_t fixed_time = 946684800;  // 2000-01-01, since GNU tar warns of time 0.

// Items share frames only within a group, because a group's items are unpacked at the same time.
enum class FrameGroup { folders, per_run_data, programs, libraries };

FrameGroup group_of(const Entry& entry) {
  if (!entry.is_file()) return FrameGroup::folders;
  if (!layout::is_per_run(entry.path)) return FrameGroup::libraries;
  return entry.kind == EntryKind::data ? FrameGroup::per_run_data : FrameGroup::programs;
}

// Returns `items` in the order of the tar, which is by group and then by path.
auto in_tar_order(const std::vector<Item>& items) {
  std::vector<std::tuple<FrameGroup, std::string_view, const Item*>> keyed;
  keyed.reserve(items.size());
  for (const Item& item : items) keyed.emplace_back(group_of(item.entry), item.entry.path, &item);
  std::sort(keyed.begin(), keyed.end());
  return keyed;
}

// libarchive's pax writer, feeding a FrameWriter.
class TarWriter {
 public:
  explicit TarWriter(FrameWriter& frames) : frames_(frames) {
    check(archive_write_set_format_pax_restricted(archive_.get()));
    // With no block buffering, each byte reaches the frames at once, so its offset is known.
    check(archive_write_set_bytes_per_block(archive_.get(), 0));
    check(archive_write_open(archive_.get(), this, nullptr, on_write, nullptr));
  }
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  ~TarWriter() { abandoned_ = true; }

  void begin(const Entry& entry) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                          archive_entry_free);
    archive_entry_copy_pathname(header.get(), entry.path.c_str());
    archive_entry_set_filetype(header.get(), entry.is_file()                 ? AE_IFREG
                                             : entry.kind == EntryKind::link ? AE_IFLNK
                                                                             : AE_IFDIR);
    archive_entry_set_perm(header.get(), entry.mode);
    archive_entry_set_mtime(
        header.get(),
        entry.modified ? std::max<time_t>(*entry.modified / 1'000'000'000, 0) : fixed_time, 0);
    archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.size));
    if (entry.kind == EntryKind::link) {
      archive_entry_copy_symlink(header.get(), entry.target.c_str());
    }
    // kpack stays in the C locale, where a non-ASCII name gets a warning and is stored as bytes.
    const int result = archive_write_header(archive_.get(), header.get());
    check(result == ARCHIVE_WARN ? ARCHIVE_OK : result);
  }
  void write(std::string_view bytes) {
    check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
  }
  // Advances the archive by the size of `placeholder`, for content that reaches the frames
  // directly. libarchive does not look at the bytes.
  void skip_bytes(std::string_view placeholder) {
    skipping_ = true;
    write(placeholder);
    skipping_ = false;
  }
  void end() { check(archive_write_finish_entry(archive_.get())); }
  void close() { check(archive_write_close(archive_.get())); }

 private:
  static la_ssize_t on_write(archive* /*archive*/, void* self, const void* bytes, size_t size) {
    auto& tar = *static_cast<TarWriter*>(self);
    if (tar.abandoned_ || tar.failure_) return -1;
    try {
      if (!tar.skipping_) tar.frames_.write({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {  // An exception must not pass through C.
      tar.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(la_ssize_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result < 0) {
      const char* reason = archive_error_string(archive_.get());
      throw Error(sformat("cannot write the tar: {}", reason != nullptr ? reason : "no reason"));
    }
  }

  FrameWriter& frames_;
  std::exception_ptr failure_;
  bool skipping_ = false;
  // Makes on_write() refuse the padding that libarchive writes when an unfinished archive is freed.
  bool abandoned_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

void check_unchanged(const Fd& file, const FileStatus& before) {
  const FileStatus now = file.status();
  if (now.st_size != before.st_size || modified_at(now) != modified_at(before)) {
    throw Error(sformat("{} changed while it was being packed", file.name()),
                "let the build finish and pack again, or leave it out with --exclude");
  }
}

void read_part(const Source& source, const Fd* file, std::uint64_t at, std::span<char> room) {
  const std::size_t in_memory = source.bytes.size();
  const std::size_t copied = at < in_memory ? source.bytes.copy(room.data(), room.size(), at) : 0;
  if (file == nullptr) return;
  check_unchanged(*file, source.status);
  const std::uint64_t offset = source.offset + at + copied - in_memory;
  file->read_at(offset, room.subspan(copied));
  check_unchanged(*file, source.status);
  if (source.edit) source.edit(offset, room.subspan(copied));
}

// Returns whether to start a new frame before `entry`. Small files share frames of about 2 MiB. The
// choice depends only on the entry's own path and size, so changing one file leaves most other
// frames unchanged, and a repack can copy them.
bool starts_a_frame(const Entry& entry) {
  constexpr std::uint64_t header_size = 512;
  return digest_of(entry.path).low % (frame_size / 2) < entry.size + header_size;
}

class PayloadWriter {
 public:
  PayloadWriter(const Fd& output, int level, const EarlierFrames& earlier, const Progress& progress)
      : frames_(output, level, earlier), tar_(frames_), progress_(progress) {}

  Index write(const std::vector<Item>& items) {
    for (const Item& item : items) total_ += item.entry.size;
    Index index;
    for (const auto& [group, path, item] : in_tar_order(items)) {
      const bool starts_group = !index.entries.empty() && group_of(index.entries.back()) != group;
      if (starts_group || starts_a_frame(item->entry)) frames_.cut();
      Entry& entry = index.entries.emplace_back(item->entry);
      tar_.begin(entry);
      if (entry.is_file()) write_content(entry, item->source);
      tar_.end();
    }
    tar_.close();
    index.frames = frames_.finish();
    for (Entry& entry : index.entries) {
      if (entry.size >= large_file) entry.digest = digest_from_frames(index, entry);
    }
    return index;
  }

 private:
  void write_content(Entry& entry, const Source& source) {
    if (entry.size >= large_file || entry.size > frames_.room()) frames_.cut();
    entry.offset = frames_.position();
    const auto file = source.path.empty() ? nullptr : std::make_shared<Fd>(Fd::open(source.path));
    if (entry.size >= large_file) return write_large(entry, source, file);
    read_part(source, file.get(), 0, {buffer_.data(), entry.size});
    const std::string_view bytes(buffer_.data(), entry.size);
    entry.digest = digest_of(bytes);
    tar_.write(bytes);
    advance(entry.size);
  }

  // Queues the frames of the large file `entry`. The compression threads read `file` themselves.
  void write_large(const Entry& entry, const Source& source, const std::shared_ptr<Fd>& file) {
    for (std::uint64_t at = 0; at < entry.size; at += frame_size) {
      const std::size_t size = std::min<std::uint64_t>(frame_size, entry.size - at);
      frames_.write_frame(size, [&source, file, at](std::span<char> room) {
        read_part(source, file.get(), at, room);
      });
      for (std::size_t done = 0; done < size; done += buffer_.size())
        tar_.skip_bytes(std::string_view(buffer_).substr(0, size - done));
      advance(size);
    }
  }

  void advance(std::uint64_t bytes) {
    done_ += bytes;
    if (progress_) progress_(done_, total_);
  }

  FrameWriter frames_;
  TarWriter tar_;
  const Progress& progress_;
  std::string buffer_ = std::string(large_file, '\0');  // A small file is read in one go.
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

Error over_the_limit(const std::string& message) {
  return Error(message, "leave some out with --exclude, or make several bundles");
}

void check_limits(const std::vector<Item>& items) {
  if (items.size() > most_entries) {
    throw over_the_limit(
        sformat("there are {} files and folders, and the limit is {}", items.size(), most_entries));
  }
  for (const auto& [entry, source] : items) {
    if (std::max({entry.path.size(), entry.cause.size(), entry.target.size()}) > longest_path) {
      throw over_the_limit(
          sformat("the path of {} would have over {} bytes", name_of(entry.path), longest_path));
    }
  }
}

std::string wrap_table(const std::string& table) {
  if (table.size() > largest_table) {
    throw over_the_limit(sformat("the list of files takes {}, and the limit is {}",
                                 human_size(table.size()), human_size(largest_table)));
  }
  std::string buffer;
  return skippable_frame(Compressor(default_level).compress(table, buffer));
}

}  // namespace

void write_bundle(const Fd& output, std::string_view launcher, const Plan& plan, int level,
                  const Progress& progress, const std::string& earlier) {
  check_limits(plan.items);
  Manifest manifest = plan.manifest;
  manifest.compression = describe_compression(level);
  output.write(launcher);
  output.sync();  // A power cut must not leave an empty file, which a shell runs with exit code 0.
  const EarlierFrames frames(earlier, manifest.compression);
  const Index index = PayloadWriter(output, level, frames, progress).write(plan.items);

  if (index.frames.size() > most_frames) {
    throw Error(sformat("the files take over {} frames", most_frames), "make several bundles");
  }
  std::string tables = wrap_table(encode_index(index));
  Trailer trailer{.payload_offset = launcher.size(), .launcher_digest = digest_of(launcher)};
  trailer.index_offset = trailer.payload_offset + index.payload_size();
  trailer.manifest_offset = trailer.index_offset + tables.size();
  tables += wrap_table(encode_manifest(manifest));
  trailer.tables_digest = digest_of(tables);
  output.write(tables);
  output.write(encode_trailer(trailer));
}

}  // namespace kpack
