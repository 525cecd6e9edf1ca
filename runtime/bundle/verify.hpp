#pragma once

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

// Checks every frame and every file. With the checks of opening, that covers each byte.
void verify(const Bundle& bundle, const Progress& progress = {});

}  // namespace kpack
