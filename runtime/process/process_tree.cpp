#include "process/process_tree.hpp"

#include <unistd.h>

#include <cstdio>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// /proc/PID/task/TID/children would be quicker, but many kernels are built without it.
std::multimap<pid_t, ProcessInfo> processes_by_parent() {
  std::multimap<pid_t, ProcessInfo> processes;
  for (const auto& entry : list_folder("/proc")) {
    if (entry.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string line;
    try {
      line = read_file(sformat("/proc/{}/stat", entry));
    } catch (const Error&) {
      continue;  // The process has just ended, or belongs to another user.
    }
    const auto open = line.find('(');
    const auto close = line.rfind(')');
    if (close == std::string::npos) continue;
    ProcessInfo process{.pid = std::stoi(entry), .name = line.substr(open + 1, close - open - 1)};
    pid_t parent = 0;
    if (std::sscanf(&line[close], ") %c %d %d", &process.state, &parent, &process.group) == 3) {
      processes.emplace(parent, std::move(process));
    }
  }
  return processes;
}

}  // namespace

std::vector<ProcessInfo> descendants_of(pid_t ancestor) {
  if (read_link("/proc/self") != std::to_string(getpid())) return {};
  auto processes = processes_by_parent();
  std::vector<ProcessInfo> found;
  const auto take_children = [&](pid_t parent) {
    while (auto child = processes.extract(parent)) found.push_back(std::move(child.mapped()));
  };
  take_children(ancestor);
  for (std::size_t done = 0; done < found.size();) take_children(found[done++].pid);
  return found;
}

}  // namespace kpack
