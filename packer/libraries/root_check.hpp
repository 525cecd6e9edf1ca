// A program that runs in place shows by that that its libraries fit. With another root, nothing
// does.
#pragma once

#include <deque>

#include "libraries/search.hpp"

namespace kpack {

// Throws if part of glibc comes from outside the root, or a library lacks a symbol version that
// another object of the process needs.
void check_fits_root(const std::deque<Loaded>& process, const Sysroot& sysroot);

}  // namespace kpack
