// glibc is packed as a whole: its parts share private symbols, and the host's driver needs parts
// that no test does. Its locales and iconv modules come too, since it opens them by fixed paths.
#pragma once

#include <string>

#include "base/text.hpp"
#include "model/file_set.hpp"
#include "model/sysroot.hpp"

namespace kpack {

// The SONAMEs of glibc's libraries, apart from ld.so.
const Strings& glibc_libraries();
bool is_glibc_library(const std::string& name);

// Packs the iconv modules of `libc`. Returns their folder in the bundle, or "" if there is none.
std::string add_gconv(const std::string& libc, const Sysroot& sysroot, const Provenance& origin,
                      FileSet& files);

// Packs the machine's locales if it has only a few, and otherwise C.UTF-8 and en_US.UTF-8.
void add_locales(const Sysroot& sysroot, const Provenance& origin, FileSet& files);

}  // namespace kpack
