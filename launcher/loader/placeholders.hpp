// A placeholder stands for a file or a folder that was left out. It is known by its sticky bit,
// which no packed file has. So a placeholder that a test removes or overwrites is one no longer.
#pragma once

#include "loader/translate.hpp"

namespace kpack::loader {

// Whether that use of the new `path` is a miss, which is then reported. A relative path starts at
// the descriptor `folder`. The path is changed during the call, and then restored.
bool is_miss(long folder, char* path, Use use);

}  // namespace kpack::loader
