// What the name of a GPU library's side file says of its architecture.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

Strings amd_names_in(const std::string& path);

// Whether a file that is named for one architecture is of use on any of those chosen. A vendor of
// which none is chosen keeps all its files.
bool is_side_file_wanted(const std::string& path, const Strings& architectures);

}  // namespace kpack
