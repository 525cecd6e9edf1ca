// Spreading work over the cores that this process may use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace kpack {

// Returns the number of cores that this process may use, given its affinity and its cgroup quota.
std::size_t usable_cores();

// Returns the tightest CPU quota among the process's cgroups and their ancestors, in cores and
// rounded up, or nullopt if there is no quota. `memberships` is the text of /proc/self/cgroup, and
// `top` is the folder where the cgroups are mounted.
std::optional<std::size_t> cgroup_quota(const std::string& memberships, const std::string& top);

// A callback that receives the bytes done and the total. It is called on the caller's thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

// Calls work(item, worker) for each item from 0 to `count` - 1, on up to usable_cores() threads.
// Workers are numbered from 0, and worker 0 is the caller's thread. The first exception ends the
// loop and is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace kpack
