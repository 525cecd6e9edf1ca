#pragma once

#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// Throws, with the target to build, if a test's program is not there, or one that its wrapper runs.
void refuse_unbuilt(const CtestTree& tree);

}  // namespace kpack
