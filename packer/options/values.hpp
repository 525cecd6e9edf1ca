// Options whose values have parts.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "options/options.hpp"

namespace kpack {

// The variables of --env. Throws Fault::usage for a value that is no assignment.
std::map<std::string, std::string> variables_of(const Options& options);

// Splits a value of --host-lib, such as "libz.so*>=1.2", into its glob and its oldest version.
std::pair<std::string, std::string> split_host_library(std::string_view value);

// The globs of the libraries that are left to the target: those of --host-lib and of accelerators.
Strings host_library_globs(const Options& options);

}  // namespace kpack
