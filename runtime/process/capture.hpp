#pragma once

#include <string>

#include "process/spawn.hpp"

namespace kpack {

struct Captured {
  Ending ending;
  std::string output;  // Its stdout and stderr together.
};

// Runs a program to its end, or for that many seconds if they are not 0. It returns even if the
// program will not die.
Captured run_captured(const Command& command, double seconds,
                      std::size_t most_output = std::size_t{1} << 20U);

}  // namespace kpack
