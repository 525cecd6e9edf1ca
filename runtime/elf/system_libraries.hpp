// Where a machine keeps its libraries, and which versions of glibc and of the compiler's runtime it
// has. Versions are read without running anything, so that a packed copy can be compared with the
// host's. This code runs on both the build machine and the target.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

// Returns the version of the libc.so.6 at `path`, such as "2.36", or "" if the file is not a
// readable glibc for `cpu`.
std::string glibc_version(const std::string& path, const Cpu& cpu = own_cpu);

// Returns the newest symbol version that the library at `path` defines, such as "3.4.30". Returns
// "" if the file cannot be read, or `name` is neither libstdc++.so.6 nor libgcc_s.so.1.
std::string compiler_runtime_version(std::string_view name, const std::string& path,
                                     const Cpu& cpu = own_cpu);

// Returns the newest CXXABI version that the libstdc++ at `path` defines, such as "1.3.13".
std::string cxx_abi_version(const std::string& path, const Cpu& cpu = own_cpu);

struct SymbolVersions {
  Strings defined;
  // Pairs of a library and a version needed from it. Weak references are left out.
  std::vector<std::pair<std::string, std::string>> needed;
  Strings libraries;  // Its DT_NEEDED names.
};

// Returns the symbol versions that the ELF file at `path` defines and needs. Throws if it is
// malformed.
SymbolVersions symbol_versions(const std::string& path);

}  // namespace kpack
