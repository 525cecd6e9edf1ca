// Where a machine keeps its libraries. Both the build machine and the target are asked this.
#pragma once

#include <string>

#include "base/text.hpp"
#include "elf/cpu.hpp"
#include "elf/ld_cache.hpp"

namespace kpack {

// The folders that the ld.so of one distribution or another searches last.
Strings system_library_folders(const Cpu& cpu = own_cpu);

// The bytes of an ld.so.cache, or none.
std::string read_ld_cache(const std::string& path = ld_cache_path);

// Whether ld.so would take the file, and not search on: it passes over those for other CPUs.
bool is_loadable(const std::string& path, const Cpu& cpu = own_cpu);

}  // namespace kpack
