#pragma once

#include <cstddef>
#include <functional>

#include "base/cores.hpp"

namespace kpack {

// Calls work(item, worker) for each item below the count, on up to usable_cores() threads.
// Workers count from 0, and worker 0 is the caller's thread. The first exception ends the loop.
void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace kpack
