// Where a machine keeps its libraries. This code runs on both the build machine and the target.
#pragma once

#include <string>

#include "base/text.hpp"
#include "elf/cpu.hpp"
#include "elf/ld_cache.hpp"

namespace kpack {

// Returns the default folders for `cpu` that ld.so searches last, across common distributions.
Strings system_library_folders(const Cpu& cpu = own_cpu);

// Returns the content of the ld.so.cache at `path`, or "" if it is not readable.
std::string read_ld_cache(const std::string& path = ld_cache_path);

// Returns whether ld.so's search would stop at `path`. ld.so skips unreadable files, and libraries
// for a CPU other than `cpu`.
bool is_loadable(const std::string& path, const Cpu& cpu = own_cpu);

}  // namespace kpack
