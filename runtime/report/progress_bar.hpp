#pragma once

#include <string>

#include "bundle/progress.hpp"

namespace kpack {

// Returns a callback that draws `label` and a bar on the status line, a few times a second. With
// `only_if_slow`, work that takes less than half a second shows nothing.
Progress progress_bar(std::string label, bool only_if_slow);

}  // namespace kpack
