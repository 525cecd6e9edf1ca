#pragma once

#include <string_view>

#include "base/fd.hpp"

namespace kpack {

// Appends `tail` to `program`, and points the program's PT_INTERP at it. `tail` must start with the
// NUL-terminated path of the new interpreter. No mapped byte moves, so the program sees itself as
// it was built.
// With `executable_stack`, the program is also marked as needing such a stack.
void append_interpreter(const Fd& program, std::string_view tail, bool executable_stack = false);

}  // namespace kpack
