#pragma once

#include <string>

#include "process/spawn.hpp"

namespace kpack {

struct Captured {
  Ending ending;
  std::string output;  // The program's stdout and stderr together.
};

// Runs `command`, and returns how it ended and about the first `most_output` bytes of its output.
// Unless `seconds` is 0, the program is killed after that long. The call returns even if the
// program cannot be killed.
Captured run_captured(const Command& command, double seconds,
                      std::size_t most_output = std::size_t{1} << 20U);

}  // namespace kpack
