#pragma once

#include "model/elf_file.hpp"
#include "model/file_set.hpp"

namespace kpack {

// Adds the licence texts that were installed with the packed libraries.
void add_licences(const ElfFiles& elf_files, FileSet& files);

}  // namespace kpack
