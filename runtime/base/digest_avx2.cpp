// Debian's static xxHash is built for any x86-64, and so hashes at half the speed that AVX2 allows.
// This file alone is compiled for AVX2. It must call no inline function of C++'s library, since the
// linker might then give that copy to the other files.
#include "base/digest_avx2.hpp"

#ifdef __x86_64__
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kpack {

Digest digest_with_avx2(const char* bytes, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, hash.high64};
}

}  // namespace kpack
#endif
