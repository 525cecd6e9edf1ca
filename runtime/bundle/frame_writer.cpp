#include "bundle/frame_writer.hpp"

#include <system_error>
#include <utility>

#include "base/parallel.hpp"

namespace kpack {
namespace {

// Returns the number of compression threads. Each thread takes about 10 MiB, and more than 16 would
// only wait for the disk.
std::size_t thread_count() {
  return std::min<std::size_t>(usable_cores(), 16);
}

}  // namespace

EarlierFrames::EarlierFrames(const std::string& path, const std::string& compression) {
  try {
    if (is_bundle(path)) bundle_.emplace(Bundle::open(path));
  } catch (const Error&) {
    return;  // The earlier bundle is damaged, or has a newer format.
  }
  if (!bundle_ || bundle_->manifest().compression != compression) return;
  for (const Frame& frame : bundle_->index().frames) by_digest_.emplace(frame.digest.hex(), &frame);
}

std::optional<Frame> EarlierFrames::read(const Digest& digest, std::string& buffer) const {
  const auto found = by_digest_.find(digest.hex());
  if (found == by_digest_.end()) return std::nullopt;
  const Frame& frame = *found->second;
  if (buffer.size() < frame.packed_size) buffer.resize(frame.packed_size);
  const std::span packed(buffer.data(), frame.packed_size);
  try {
    bundle_->file().read_at(bundle_->trailer().payload_offset + frame.packed_offset, packed);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (digest_of({packed.data(), packed.size()}) != frame.packed_digest) return std::nullopt;
  return frame;
}

FrameWriter::FrameWriter(const Fd& output, int level, const EarlierFrames& earlier)
    : output_(output), level_(level), earlier_(earlier), slots_(thread_count() + 4) {
  try {
    while (workers_.size() < thread_count())
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error&) {
    return;  // Continue with fewer threads. If there are none, cut() does the compressing.
  }
}

std::size_t FrameWriter::room() const {
  return frame_size - slots_[submitted_ % slots_.size()].size;
}

FrameWriter::Slot& FrameWriter::current() {
  Slot& slot = slots_[submitted_ % slots_.size()];
  if (!slot.plain) slot.plain = std::make_unique_for_overwrite<std::array<char, frame_size>>();
  return slot;
}

void FrameWriter::write_frame(std::size_t size, Fill fill) {
  current().size = size;
  current().fill = std::move(fill);
  position_ += size;
  cut();
}

void FrameWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, room());
    Slot& slot = current();
    slot.size += part.copy(slot.plain->data() + slot.size, part.size());
    position_ += part.size();
    bytes.remove_prefix(part.size());
    if (room() == 0) cut();
  }
}

void FrameWriter::cut() {
  Slot& slot = slots_[submitted_ % slots_.size()];
  if (slot.size == 0) return;
  if (workers_.empty()) {
    Compressor compressor(level_);
    compress(slot, compressor);
  }
  {
    const std::lock_guard lock(mutex_);
    ++submitted_;
  }
  changed_.notify_all();
  if (submitted_ - frames_.size() == slots_.size()) write_oldest();
}

std::vector<Frame> FrameWriter::finish() {
  cut();
  while (frames_.size() < submitted_) write_oldest();
  return frames_;
}

void FrameWriter::work(const std::stop_token& stop) {
  Compressor compressor(level_);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return taken_ < submitted_; });
    if (stop.stop_requested()) return;
    Slot& slot = slots_[taken_++ % slots_.size()];
    lock.unlock();
    compress(slot, compressor);
  }
}

void FrameWriter::compress(Slot& slot, Compressor& compressor) {
  try {
    if (slot.fill) std::exchange(slot.fill, {})({slot.plain->data(), slot.size});
    const std::string_view plain(slot.plain->data(), slot.size);
    const Digest digest = digest_of(plain);
    if (const auto same = earlier_.read(digest, slot.buffer)) {
      slot.frame = {.packed_size = same->packed_size, .packed_digest = same->packed_digest};
    } else {
      const std::string_view packed = compressor.compress(plain, slot.buffer);
      slot.frame = {.packed_size = static_cast<std::uint32_t>(packed.size()),
                    .packed_digest = digest_of(packed)};
    }
    slot.frame.size = static_cast<std::uint32_t>(slot.size);
    slot.frame.digest = digest;
  } catch (...) {
    slot.failure = std::current_exception();
  }
  {
    const std::lock_guard lock(mutex_);
    slot.ready = true;
  }
  changed_.notify_all();
}

void FrameWriter::write_oldest() {
  Slot& slot = slots_[frames_.size() % slots_.size()];
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return slot.ready; });
    slot.ready = false;
  }
  if (slot.failure) std::rethrow_exception(slot.failure);
  if (!frames_.empty()) {
    slot.frame.packed_offset = frames_.back().packed_offset + frames_.back().packed_size;
    slot.frame.offset = frames_.back().offset + frames_.back().size;
  }
  output_.write({slot.buffer.data(), slot.frame.packed_size});
  frames_.push_back(slot.frame);
  slot.size = 0;
}

}  // namespace kpack
