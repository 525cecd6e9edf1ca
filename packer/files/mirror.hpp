#pragma once

#include <set>
#include <string>

#include "model/file_set.hpp"

namespace kpack {

// Copies parts of an installation to their paths below system/, with the links that lead to them.
// A program there, such as a compiler, finds its other parts from its own path as it does in place.
class Mirror {
 public:
  enum class Libraries {
    for_linking,  // A shared library goes on FileSet::compiler_libraries.
    for_python,   // The packed Python may open it.
  };

  Mirror(const ElfFiles& elf_files, Libraries libraries, FileSet& files)
      : elf_files_(elf_files), libraries_(libraries), files_(files) {}

  // Adds the file, or the folder with all that is in it. Ignores what cannot be read.
  void add(const std::string& path);
  // Adds each path in `folder` that matches one of `patterns`.
  void add_matches(const std::string& folder, const Strings& patterns);

 private:
  void add_real(const std::string& path);

  const ElfFiles& elf_files_;
  Libraries libraries_;
  FileSet& files_;
  std::set<std::string> folders_seen_;
};

}  // namespace kpack
