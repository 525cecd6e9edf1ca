#pragma once

#include <cstdint>
#include <functional>

namespace kpack {

// Told of the bytes done and the bytes in all, on the caller's thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

}  // namespace kpack
