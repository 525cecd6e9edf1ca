#include "base/digest.hpp"

#include <xxhash.h>

#include "base/format.hpp"

namespace kpack {

std::string Digest::hex() const {
  return sformat("{:016x}{:016x}", high, low);
}

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace kpack
