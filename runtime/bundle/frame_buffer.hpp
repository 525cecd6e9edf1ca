#pragma once

#include <span>
#include <string>

namespace kpack {

// Returns room for `size` bytes inside `buffer`, which grows as needed and may lose its content.
// Large room lies in huge pages, if the kernel has them. That makes decompressing and hashing
// frames about a tenth faster.
std::span<char> room_in(std::string& buffer, std::size_t size);

}  // namespace kpack
