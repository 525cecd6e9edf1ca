// Where a machine keeps its libraries. Both the build machine and the target are asked this.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

constexpr const char* standard_loader = "/lib64/ld-linux-x86-64.so.2";

// The folders that the ld.so of one distribution or another searches last.
const Strings& system_library_folders();

// The bytes of this machine's ld.so.cache, or none.
std::string read_ld_cache();

// Whether ld.so would take the file, and not search on: it passes over those for other CPUs.
bool is_loadable_here(const std::string& path);

}  // namespace kpack
