#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kpack {

// An XXH3-128 hash, which detects damage but not forgery.
struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Digest&) const = default;
  [[nodiscard]] std::string hex() const;
};

Digest digest_of(std::string_view bytes);

}  // namespace kpack
