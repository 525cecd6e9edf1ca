#pragma once

#include <map>
#include <optional>
#include <string>

#include "bundle/bundle.hpp"

namespace kpack {

// The frames of an earlier bundle, which a repack copies in place of compressing the same again.
class EarlierFrames {
 public:
  // It has none unless the file is a bundle that was compressed in just that way.
  EarlierFrames(const std::string& path, const std::string& compression);

  // Puts into the buffer the packed form of the content with that digest, if it is there and whole.
  std::optional<Frame> read(const Digest& digest, std::string& buffer) const;

 private:
  std::optional<Bundle> bundle_;
  std::map<std::string, const Frame*> by_digest_;
};

}  // namespace kpack
