#include "process/subreaper.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// /proc/PID/task/TID/children would be quicker, but many kernels are built without it.
std::multimap<pid_t, ProcessInfo> processes_by_parent() {
  std::multimap<pid_t, ProcessInfo> processes;
  for (const auto& entry : list_folder("/proc")) {
    if (entry.find_first_not_of("0123456789") != std::string::npos) continue;
    // The line is empty if the process has just ended, or belongs to another user.
    const std::string line = try_read_file(sformat("/proc/{}/stat", entry)).value_or("");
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

// Sends `signal` to the process group `group` and to every other descendant. `group` is 0 once the
// test has been reaped, since its number may then be reused.
void signal_all(pid_t group, int signal) {
  const auto processes = descendants_of(getpid());
  if (group != 0) kill(-group, signal);
  for (const ProcessInfo& process : processes) {
    if (process.group != group) kill(process.pid, signal);
  }
}

// Reaps the children that have ended, and returns whether any child is left. When `test` ends,
// kills its process group unless `spare_group` is set, reports on `pipe`, and sets `test` to 0.
bool reap(pid_t& test, bool spare_group, int pipe) {
  for (;;) {
    siginfo_t info{};
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
    if (info.si_pid == 0) return true;
    if (info.si_pid == test && !spare_group) kill(-test, SIGKILL);
    int status = 0;
    if (waitpid(info.si_pid, &status, 0) == test) {
      subreaper::send(pipe, {subreaper::Note::Kind::ended, status});
      test = 0;
    }
  }
}

}  // namespace

void subreaper::send(int pipe, Note note) {
  [[maybe_unused]] const ssize_t sent = write(pipe, &note, sizeof note);
}

void subreaper::supervise(pid_t test, int pipe) noexcept {
  // The inherited descriptors include the launcher's locks and the pipes of other tests.
  close_files_but(pipe);
  constexpr timespec between_sweeps{.tv_nsec = 100'000'000};
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGCHLD, terminate_order, kill_order}) sigaddset(&wanted, signal);

  bool terminating = false;
  bool killing = false;
  while (reap(test, terminating, pipe)) {
    killing |= test == 0 && !terminating;
    if (killing) signal_all(test, SIGKILL);
    const int signal = sigtimedwait(&wanted, nullptr, killing ? &between_sweeps : nullptr);
    killing |= signal == kill_order;
    if (signal == terminate_order && !terminating) {
      terminating = true;
      signal_all(test, SIGTERM);
      signal_all(test, SIGCONT);  // A stopped process would not handle SIGTERM.
    }
  }
  _exit(0);
}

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
