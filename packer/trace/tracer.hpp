#pragma once

#include <map>
#include <set>
#include <string>

#include "process/spawn.hpp"

namespace kpack {

struct Trace {
  Ending ending;
  // The regular files that it opened and did not make or change, by the real path of the program.
  std::map<std::string, std::set<std::string>> opened;
};

// Runs a command, and all that it starts, under ptrace. That sees every open, whatever libc or
// library makes it.
Trace trace_opens(const Command& command, unsigned seconds, Streams streams = Streams::none);

}  // namespace kpack
