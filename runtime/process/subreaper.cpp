#include "process/subreaper.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "base/files.hpp"
#include "process/process_tree.hpp"

namespace kpack::subreaper {
namespace {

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
      send(pipe, {Note::Kind::ended, status});
      test = 0;
    }
  }
}

void watch(pid_t test, int pipe) {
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
}

}  // namespace

void send(int pipe, Note note) {
  [[maybe_unused]] const ssize_t sent = write(pipe, &note, sizeof note);
}

void keep(pid_t test, int pipe) noexcept {
  // The inherited descriptors include the launcher's locks and the pipes of other tests.
  close_files_but(pipe);
  watch(test, pipe);
  _exit(0);
}

}  // namespace kpack::subreaper
