#pragma once

#include <memory>

#include "sources/test_source.hpp"

namespace kpack {

// Decides which CPU the bundle is for, and in which root its libraries are sought. The tests'
// programs tell the CPU, and where there are only scripts, --sysroot does. Throws if this kpack has
// no launcher for that CPU, or if a flag would have to run the tests here and cannot.
std::shared_ptr<const ElfFiles> choose_cpu(const Discovery& discovery);

}  // namespace kpack
