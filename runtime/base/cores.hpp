#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace kpack {

// Those that this process may use, by its affinity and its cgroup's quota.
std::size_t usable_cores();

// The tightest quota of the process's cgroups and those above them, in cores and rounded up.
// `memberships` is the text of /proc/self/cgroup, and `top` is where they are mounted.
std::optional<std::size_t> cgroup_quota(const std::string& memberships, const std::string& top);

}  // namespace kpack
