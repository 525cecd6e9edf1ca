// Packs the parts of a GPU toolkit that tests compile with, as the vendor's CompilerKit lists them.
#pragma once

#include <string>

#include "model/file_set.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Adds the headers and libraries that packed distributions, such as CuPy, take from a toolkit.
void add_toolkits_for_python(const Options& options, const Sources& sources, FileSet& files);

// If `path` is a toolkit's compiler, packs it for --tool and returns true.
bool add_toolkit_compiler(const std::string& path, const Sources& sources, FileSet& files);

}  // namespace kpack
