#pragma once

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

// Verifies every frame and file of `bundle`, and throws Fault::damaged at a mismatch. Together with
// the checks made on opening, this covers every byte.
void verify(const Bundle& bundle, const Progress& progress = {});

}  // namespace kpack
