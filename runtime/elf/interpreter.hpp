#pragma once

#include <string_view>

#include "base/fd.hpp"

namespace kpack {

// Appends `tail` to a program, and makes the path with which it starts, up to its first NUL, the
// program's interpreter. No mapped byte moves, so the program sees itself as it was built.
void append_interpreter(const Fd& program, std::string_view tail);

}  // namespace kpack
