// What each packed binary and kernel file shows of GPUs by itself, without the libraries that it
// loads.
#pragma once

#include <map>
#include <set>
#include <string>

#include "libraries/libraries.hpp"

namespace kpack {

struct FileTraits {
  std::set<std::string> platforms;
  VendorVersions toolkits;
  bool lacks_side_files = false;
};

// Reads every binary and kernel file, and returns their traits by entry. Their device code and the
// toolkits' components go into `facts`, and their side files into `files`.
std::map<std::string, FileTraits> read_file_traits(const Libraries& libraries,
                                                   const ElfFiles& elf_files, const Logger& warn,
                                                   GpuFacts& facts, FileSet& files);

// The version of the toolkit that the library `name` of `version` belongs to, if that is known.
VendorVersions toolkit_of_library(const std::string& name, const std::string& version);

}  // namespace kpack
