#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

// For a flag that is not among ours. `otherwise` is the advice if nothing is like it.
std::string hint_for_flag(const std::string& typed, const Strings& ours,
                          const std::string& otherwise);

}  // namespace kpack
