#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

// Writes the payload's files, as they were packed, into a new or empty folder.
// After a failure, the folder is as it was.
void extract(const Bundle& bundle, const std::string& folder, const Progress& progress = {});

}  // namespace kpack
