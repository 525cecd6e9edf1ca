#pragma once

#include <cstdint>
#include <functional>

namespace kpack {

// A callback that receives the bytes done and the total. It is called on the caller's thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

}  // namespace kpack
