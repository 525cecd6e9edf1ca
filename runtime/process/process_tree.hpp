#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace kpack {

struct ProcessInfo {
  pid_t pid = 0;
  pid_t group = 0;
  char state = '?';  // As ps shows it.
  std::string name;
};

// Its children, theirs, and so on. Empty if /proc numbers processes otherwise than we do, as when
// it belongs to another PID namespace.
std::vector<ProcessInfo> descendants_of(pid_t ancestor);

}  // namespace kpack
