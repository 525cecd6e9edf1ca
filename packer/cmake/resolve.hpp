// Decides what each --tests path is, and builds what must be built first.
#pragma once

#include <functional>
#include <string>

#include "cmake/project_writer.hpp"
#include "collect/pack_options.hpp"

namespace kpack {

using Say = std::function<void(const std::string& line)>;

// Afterwards the options' tests are built ones, and their trees are imported. It says what it took
// each path for.
void resolve_tests(PackOptions& options, const Say& say, Strings& warnings);

// Writes the project for the kernels and tests that kpack.toml declares, and gives its folder.
std::string generate_declared(const PackOptions& options, const Say& say);

}  // namespace kpack
