#pragma once

#include <cstddef>
#include <functional>

#include "base/cores.hpp"

namespace kpack {

// Calls work(item, worker) for each item from 0 to `count` - 1, on up to usable_cores() threads.
// Workers are numbered from 0, and worker 0 is the caller's thread. The first exception ends the
// loop and is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace kpack
