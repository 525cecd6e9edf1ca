// Reads the versions of glibc and the compiler's runtime libraries without running them, so that a
// packed copy can be compared with the host's.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "elf/cpu.hpp"

namespace kpack {

// Returns the version of the libc.so.6 at `path`, such as "2.36", or "" if the file is not a
// readable glibc for `cpu`.
std::string glibc_version(const std::string& path, const Cpu& cpu = own_cpu);

// Returns the newest symbol version that the library at `path` defines, such as "3.4.30". Returns
// "" if the file cannot be read, or `name` is neither libstdc++.so.6 nor libgcc_s.so.1.
std::string compiler_runtime_version(std::string_view name, const std::string& path,
                                     const Cpu& cpu = own_cpu);

struct SymbolVersions {
  Strings defined;
  // Pairs of a library and a version needed from it. Weak references are left out.
  std::vector<std::pair<std::string, std::string>> needed;
};

// Returns the symbol versions that the ELF file at `path` defines and needs. Throws if it is
// malformed.
SymbolVersions symbol_versions(const std::string& path);

}  // namespace kpack
