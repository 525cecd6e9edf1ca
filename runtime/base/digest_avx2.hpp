#pragma once

#include <cstddef>

#include "base/digest.hpp"

namespace kpack {

// Gives the same result as digest_of(). It exists only on x86-64, and needs a CPU with AVX2.
Digest digest_with_avx2(const char* bytes, std::size_t size);

}  // namespace kpack
