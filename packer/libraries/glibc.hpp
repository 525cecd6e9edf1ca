// glibc is packed as a whole: its parts share private symbols, and the host's driver needs parts
// that no test does.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

// The SONAMEs of its libraries, apart from ld.so.
const Strings& glibc_libraries();
bool is_glibc_library(const std::string& name);

}  // namespace kpack
