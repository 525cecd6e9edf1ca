#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"

namespace kpack {
namespace {

// Returns the CPU quota of the cgroup `folder` in cores, rounded up, or nullopt if there is none.
// "No quota" is written as "max" in cgroup v2, and as -1 in v1.
std::optional<std::size_t> quota_in(const std::string& folder, bool is_version_2) {
  const auto text_of = [&](const char* name) {
    return std::string(trim(try_read_file(join_path(folder, name)).value_or("")));
  };
  const Strings fields =
      is_version_2 ? words(text_of("cpu.max")) : Strings{text_of("cpu.cfs_quota_us")};
  const std::uint64_t quota = fields.empty() ? 0 : whole_number(fields[0]).value_or(0);
  if (quota == 0) return std::nullopt;
  const std::uint64_t period =
      whole_number(is_version_2 ? fields.back() : text_of("cpu.cfs_period_us")).value_or(0);
  return period > 0 ? std::optional((quota + period - 1) / period) : std::nullopt;
}

std::size_t cores_by_affinity() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

// In a container, the cgroup's path may be the host's, while only the container's own cgroup is
// mounted, at `top`. Walking up the path reaches that cgroup too.
std::optional<std::size_t> cgroup_quota(const std::string& memberships, const std::string& top) {
  std::optional<std::size_t> least;
  for (const auto& line : lines_of(memberships)) {
    const Strings fields = split(line, ":");
    if (fields.size() < 3 || !(fields[1].empty() || contains(split(fields[1], ","), "cpu")))
      continue;
    const std::string mount = fields[1].empty() ? top : join_path(top, "cpu");
    for (std::string folder = normal_path(mount + line.substr(line.find(":/") + 1));
         is_within(folder, mount); folder = parent_of(folder)) {
      if (const auto quota = quota_in(folder, fields[1].empty()))
        least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

std::size_t usable_cores() {
  static const std::size_t cores = [] {
    const std::size_t allowed = cores_by_affinity();
    return std::min(allowed,
                    cgroup_quota(try_read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup")
                        .value_or(allowed));
  }();
  return cores;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto loop = [&](std::size_t worker) {
    try {
      for (std::size_t item = next++; item < count && !failed; item = next++) work(item, worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t worker = 1; worker < count && worker < usable_cores(); ++worker) {
      try {
        threads.emplace_back(loop, worker);
      } catch (const std::system_error&) {
        break;  // A process limit, or an old Docker that refuses clone3: use fewer threads.
      }
    }
    loop(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kpack
