// The libraries that GPU libraries open at run time, which no DT_NEEDED names. Most are opened
// only once there is a GPU, so a trace on a build machine would miss them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/elf_file.hpp"

namespace kpack {

struct Companion {
  std::string name;
  std::string path;  // Empty if the owner requires this library and it was not found.
  Strings aliases;   // Other names by which the owner asks for this library.
};

// Finds a library as the owner's dlopen would.
using FindLibrary = std::function<std::optional<std::string>(const std::string& name)>;

// Returns the libraries that `owner` opens, according to the vendors' companion rules.
std::vector<Companion> find_companions(const ElfFile& owner, const FindLibrary& find,
                                       const Sysroot& sysroot);

}  // namespace kpack
