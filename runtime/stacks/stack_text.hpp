// Lays out stacks for people to read.
#pragma once

#include <string>
#include <vector>

#include "stacks/symbols.hpp"
#include "stacks/threads.hpp"
#include "stacks/unwinder.hpp"

namespace kpack::stacks {

struct ThreadStack {
  Thread thread;
  Stack stack;
  std::string role;  // A clause for the heading, such as "which crashed", or "".
};

// Returns a heading and the frames for each of `threads`. Threads with the same stack share a
// heading.
std::string describe_threads(const std::vector<ThreadStack>& threads, Symbols& symbols);

// Returns the lines of `text` that fit in `size` bytes, and a note if some do not.
std::string shortened(std::string text, std::size_t size);

}  // namespace kpack::stacks
