#pragma once

#include <map>
#include <string>

#include "base/text.hpp"
#include "model/elf_file.hpp"

namespace kpack {

// The values of --lib, sorted into their three kinds.
struct LibFlags {
  Strings folders;                           // To search. Real paths.
  std::map<std::string, std::string> files;  // To pack, by each name that may be asked for.
  Strings names;                             // To find as dlopen would, and pack.
};

LibFlags read_lib_flags(const Strings& values, const ElfFiles& elf_files);

}  // namespace kpack
