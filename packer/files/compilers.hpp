// Packs GCC or Clang, so that tests can compile C and C++ on a host that has neither.
#pragma once

#include <string>

#include "model/file_set.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Whether `path` is named like the driver of GCC or Clang.
bool has_compiler_name(const std::string& path);

// Packs the compiler at `path`, with its assembler, linker, headers and libraries, and puts it on
// the tests' PATH. A C++ compiler brings its C compiler. Throws if it is neither GCC nor Clang.
void add_compiler(const std::string& path, const Options& options, const Sources& sources,
                  FileSet& files);

}  // namespace kpack
