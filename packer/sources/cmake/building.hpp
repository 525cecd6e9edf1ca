// Configures and builds CMake projects.
#pragma once

#include <string>
#include <vector>

#include "options/config.hpp"

namespace kpack {

// Gives its build folder, which is the stage's own or the preset's if it has one. `installed` has
// the prefixes of the stages before it. What the tools print goes to the user.
std::string run_stage(const Stage& stage, const std::string& usual_folder,
                      const std::string& configuration, const Strings& installed);

}  // namespace kpack
