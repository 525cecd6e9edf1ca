#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace kpack {

// Returns the number of cores that this process may use, given its affinity and its cgroup quota.
std::size_t usable_cores();

// Returns the tightest CPU quota among the process's cgroups and their ancestors, in cores and
// rounded up, or nullopt if there is no quota. `memberships` is the text of /proc/self/cgroup, and
// `top` is the folder where the cgroups are mounted.
std::optional<std::size_t> cgroup_quota(const std::string& memberships, const std::string& top);

}  // namespace kpack
