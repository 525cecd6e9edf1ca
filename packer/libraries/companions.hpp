// The libraries that GPU libraries open at run time, and so name in no DT_NEEDED. Most are opened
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
  std::string path;  // "" for one that its owner cannot do without, and that was not found.
  Strings aliases;   // Other names by which it is asked for.
};

// Finds a library as the owner's dlopen would.
using FindLibrary = std::function<std::optional<std::string>(const std::string& name)>;

std::vector<Companion> find_companions(const ElfFile& owner, const FindLibrary& find,
                                       const Sysroot& sysroot);

}  // namespace kpack
