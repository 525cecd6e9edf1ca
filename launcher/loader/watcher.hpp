#pragma once

namespace kpack::loader {

// Starts a watcher for this process and its descendants. `starter` is the starter's path. Returns
// false if the host forbids ptrace, or the process is traced already.
bool start_watcher(const char* starter);

}  // namespace kpack::loader
