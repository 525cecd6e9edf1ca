// Sees which files a command opens and which programs it starts, for --trace and --check.
#pragma once

#include <map>
#include <set>
#include <string>

#include "process/spawn.hpp"

namespace kpack {

struct Trace {
  Ending ending;
  // The files and folders that each program opened and left unchanged, by the program's real path.
  std::map<std::string, std::set<std::string>> opened;
  std::set<std::string> started;  // Programs, by their absolute paths.
};

// Runs `command` and its descendants under ptrace, which sees every open, whatever library makes
// the call. The run is killed after `seconds`, unless that is 0.
Trace trace_opens(const Command& command, unsigned seconds, Streams streams = Streams::none);

}  // namespace kpack
