// The data that glibc opens by paths of the build machine.
#pragma once

#include <string>

#include "model/file_set.hpp"
#include "model/sysroot.hpp"

namespace kpack {

// Packs the iconv modules of a libc, and gives their folder in the bundle, or "" if it has none.
std::string add_gconv(const std::string& libc, const Sysroot& sysroot, const Provenance& origin,
                      FileSet& files);

// Packs the machine's locales if it has only a few, and otherwise C.UTF-8 and en_US.UTF-8.
void add_locales(const Sysroot& sysroot, const Provenance& origin, FileSet& files);

}  // namespace kpack
