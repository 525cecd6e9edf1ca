// The versions of the libraries of which the newer must win, read without running them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "elf/cpu.hpp"

namespace kpack {

// "2.36" for a libc.so.6, or "" if the file is not a readable glibc.
std::string glibc_version(const std::string& path, const Cpu& cpu = own_cpu);

// The newest symbol version that libstdc++.so.6 or libgcc_s.so.1 defines, such as "3.4.30".
// It is "" for any other name, and for a file that cannot be read.
std::string compiler_runtime_version(std::string_view name, const std::string& path,
                                     const Cpu& cpu = own_cpu);

struct SymbolVersions {
  Strings defined;
  std::vector<std::pair<std::string, std::string>> needed;  // Each after its library. None is weak.
};

// Throws for a broken file.
SymbolVersions symbol_versions(const std::string& path);

}  // namespace kpack
