// The source for tests that are only source files: loose ones, and those that kpack.toml declares.
#pragma once

#include <string>

#include "model/diagnostics.hpp"
#include "options/options.hpp"

namespace kpack {

// Writes the CMake project for the kernels and tests that kpack.toml declares. Returns its folder.
std::string generate_declared(const Options& options, const Logger& say);

}  // namespace kpack
