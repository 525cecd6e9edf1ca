#include "process/subreaper.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"
#include "stacks/stack_taker.hpp"

namespace kpack {
namespace {

using subreaper::Note;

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

bool is_told_to_kill() {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, subreaper::kill_order) == 1;
}

class Subreaper {
 public:
  Subreaper(pid_t test, int pipe, bool takes_stacks, bool spares_children)
      : test_(test),
        pipe_(pipe),
        takes_stacks_(takes_stacks),
        spares_children_(spares_children),
        stacks_(test, is_told_to_kill) {
    if (!takes_stacks) stacks_.finish();
  }

  void run() {
    constexpr timespec between_sweeps{.tv_nsec = 100'000'000};
    sigset_t wanted;
    sigemptyset(&wanted);
    for (const int signal : {SIGCHLD, subreaper::terminate_order, subreaper::overdue_order,
                             subreaper::kill_order, stacks::report_signal})
      sigaddset(&wanted, signal);

    bool killing = false;
    while (reap()) {
      killing |= test_ == 0 && !spares_children_;
      if (killing) signal_all(test_, SIGKILL);
      siginfo_t message{};
      const int signal = sigtimedwait(&wanted, &message, killing ? &between_sweeps : nullptr);
      killing |= signal == subreaper::kill_order;
      if (signal == stacks::report_signal) stacks_.take_crash(message);
      if (signal == subreaper::overdue_order && takes_stacks_ && !terminating_ && !killing) {
        terminate_with_stacks();
      } else if (signal == subreaper::terminate_order || signal == subreaper::overdue_order) {
        terminate();
        stacks_.finish();
      }
    }
  }

 private:
  // Reaps the children that have ended, and returns whether any child is left. When the test ends,
  // this kills its process group, unless the children are spared.
  bool reap() {
    for (;;) {
      siginfo_t info{};
      if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
      if (info.si_pid == 0) return true;
      if (info.si_pid == test_ && !spares_children_) kill(-test_, SIGKILL);
      int status = 0;
      if (waitpid(info.si_pid, &status, 0) == test_) report_end(status);
    }
  }

  // The ending goes first, so that the time spent on stacks cannot make the test overdue.
  void report_end(int real_status) {
    test_ = 0;
    const int status = stacks_.correct_status(real_status);
    const bool has_stacks = stacks_.can_explain(status);
    if (has_stacks) subreaper::send(pipe_, {Note::Kind::taking_stacks});
    subreaper::send(pipe_, {Note::Kind::ended, status});
    if (has_stacks) send_stacks();
    stacks_.finish();
    takes_stacks_ = false;
  }

  void terminate() {
    if (std::exchange(terminating_, true)) return;
    spares_children_ = true;  // They need time to obey.
    signal_all(test_, SIGTERM);
    signal_all(test_, SIGCONT);  // A stopped process would not handle SIGTERM.
  }

  void terminate_with_stacks() {
    subreaper::send(pipe_, {Note::Kind::taking_stacks});
    std::vector<pid_t> processes;
    for (const ProcessInfo& process : descendants_of(getpid())) processes.push_back(process.pid);
    stacks_.take_hang(std::move(processes), [this] { terminate(); });
    send_stacks();
    stacks_.finish();
  }

  void send_stacks() {
    const std::string text = stacks_.describe();
    subreaper::send(pipe_, {Note::Kind::stacks, static_cast<int>(text.size())});
    // With every signal blocked, a write to a pipe ends early only if the reader has gone.
    [[maybe_unused]] const ssize_t sent = write(pipe_, text.data(), text.size());
  }

  pid_t test_;  // 0 once the test has been reaped.
  int pipe_;
  bool takes_stacks_;
  bool spares_children_;
  bool terminating_ = false;
  stacks::StackTaker stacks_;
};

}  // namespace

void subreaper::send(int pipe, Note note) {
  [[maybe_unused]] const ssize_t sent = write(pipe, &note, sizeof note);
}

void subreaper::supervise(pid_t test, int pipe, bool takes_stacks, bool spares_children) noexcept {
  // The inherited descriptors include the launcher's locks and the pipes of other tests.
  close_files_but(pipe);
  Subreaper(test, pipe, takes_stacks, spares_children).run();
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
