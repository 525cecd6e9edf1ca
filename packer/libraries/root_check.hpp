// A program that runs in place thereby shows that its libraries fit. With --sysroot the program has
// not run, so the fit must be checked.
#pragma once

#include <deque>

#include "libraries/search.hpp"

namespace kpack {

// Throws if part of glibc comes from outside the root, or a library lacks a symbol version that
// another object of the process needs.
void check_fits_root(const std::deque<Loaded>& process, const Sysroot& sysroot);

}  // namespace kpack
