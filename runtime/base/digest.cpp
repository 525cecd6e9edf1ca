#include "base/digest.hpp"

#include <xxhash.h>

#include "base/digest_avx2.hpp"
#include "base/format.hpp"

namespace kpack {

std::string Digest::hex() const {
  return sformat("{:016x}{:016x}", high, low);
}

Digest digest_of(std::string_view bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return digest_with_avx2(bytes.data(), bytes.size());
#endif
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace kpack
