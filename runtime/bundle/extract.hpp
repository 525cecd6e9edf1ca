#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

// Writes the files of `bundle`, as they were packed, into `folder`, which must be new or empty. A
// failure leaves the folder as it was before.
void extract(const Bundle& bundle, const std::string& folder, const Progress& progress = {});

}  // namespace kpack
