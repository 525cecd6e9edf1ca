// What the sources for build systems have in common, beside what Discovery offers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "sources/test_source.hpp"

namespace kpack {

// Adds to `sources` the programs outside a project that the commands of its `tests` name, such as
// diff. Warns of each test that needs something else from outside. `spellings` are the paths of the
// project's trees, and `cmake` is the CMake that configured the project, if any did.
void add_outside_tools(const std::vector<TestSpec>& tests, const Strings& spellings,
                       Sources& sources, const Logger& warn, const std::string& cmake = {});

// Warns if the folder `typed` has files for pytest, and none of its declared `tests` runs Python.
void warn_of_unrun_files(const std::string& typed, const std::vector<TestSpec>& tests,
                         const Discovery& discovery);

// Warns if the folder `source` has code, or a file named `build_file`, that changed after `built`,
// a time in nanoseconds.
void warn_of_changed_code(const std::string& source, const std::string& build_file,
                          std::int64_t built, const Logger& warn);

}  // namespace kpack
