#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace kpack {

struct ProcessInfo {
  pid_t pid = 0;
  pid_t group = 0;
  char state = '?';  // The state letter that ps shows.
  std::string name;
};

// Returns the children of `ancestor`, their children, and so on. Returns no processes if /proc
// belongs to another PID namespace, where the numbers mean other processes.
std::vector<ProcessInfo> descendants_of(pid_t ancestor);

}  // namespace kpack
