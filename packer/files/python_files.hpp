#pragma once

#include <set>
#include <string>

#include "model/diagnostics.hpp"
#include "model/file_set.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Adds Sources::python_files to `files`, which has the roots' files already. Of the outsiders, it
// leaves out the credentials and what is excluded, and notes the patterns in `used_excludes`.
void add_python_files(const Options& options, const Sources& sources, const Logger& warn,
                      std::set<std::string>& used_excludes, FileSet& files);

}  // namespace kpack
