#include "bundle/earlier_frames.hpp"

namespace kpack {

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

}  // namespace kpack
