#pragma once

#include "collect/contents.hpp"
#include "libraries/elf_file.hpp"

namespace kpack {

// Adds the licence texts that were installed with the packed libraries.
void add_licences(ElfFiles& elf_files, Contents& contents);

}  // namespace kpack
