#pragma once

#include <string>
#include <string_view>

#include "base/fd.hpp"

namespace kpack {

// Appends `tail` to `program`, and points the program's PT_INTERP at it. `tail` must start with the
// NUL-terminated path of the new interpreter. No mapped byte moves, so the program sees itself as
// it was built.
// With `executable_stack`, the program is also marked as needing such a stack.
void append_interpreter(const Fd& program, std::string_view tail, bool executable_stack = false);

// Returns the program `shim`, with a size of 0 for the section that holds its _dl_debug_state. The
// code stays in its segment. The shim is not in ld.so's list of libraries, so gdb takes the shim
// for unloaded, and newer versions of gdb then drop every breakpoint that lies in one of its
// sections.
std::string hide_debugger_hook(std::string_view shim);

}  // namespace kpack
