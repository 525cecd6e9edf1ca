// Core files: letting tests write them, and telling whose a core file is.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace kpack {

// Raises the soft limit on core files, for this process and so for the tests. Returns a warning if
// the host will still write no whole core file into the run's tree.
std::optional<std::string> allow_cores();

// If `path` is a core file, returns the parent of the process that crashed.
std::optional<pid_t> parent_in_core(const std::string& path);

}  // namespace kpack
