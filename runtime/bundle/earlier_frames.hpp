#pragma once

#include <map>
#include <optional>
#include <string>

#include "bundle/bundle.hpp"

namespace kpack {

// The frames of an earlier bundle, which a repack copies rather than compress the same bytes again.
class EarlierFrames {
 public:
  // Offers no frames unless `path` is a bundle whose manifest records the same `compression`.
  EarlierFrames(const std::string& path, const std::string& compression);

  // Reads into `buffer` the compressed bytes of the frame whose content has `digest`, and returns
  // that frame. Returns nullopt if there is no such frame or it is damaged.
  std::optional<Frame> read(const Digest& digest, std::string& buffer) const;

 private:
  std::optional<Bundle> bundle_;
  std::map<std::string, const Frame*> by_digest_;
};

}  // namespace kpack
