// Decides what each --tests path is, and builds what must be built first.
#pragma once

#include <functional>
#include <string>

#include "sources/loose/project_writer.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

using Say = std::function<void(const std::string& line)>;

// Afterwards the options' tests are built ones, and their trees are imported. It says what it took
// each path for.
void resolve_tests(PackOptions& options, const Say& say, Strings& warnings);

// Writes the project for the kernels and tests that kpack.toml declares, and gives its folder.
std::string generate_declared(const Options& options, const Say& say);

}  // namespace kpack
