#include "run/executor.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.hpp"

namespace kpack {
namespace {

constexpr auto time_to_obey = std::chrono::seconds(2);
constexpr std::size_t read_size = std::size_t{64} * 1024;
constexpr int reads_in_a_full_pipe = 16;  // A pipe can be made to hold 1 MiB.

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

Executor::Executor() {
  std::signal(SIGCHLD, SIG_DFL);  // If it was ignored, children would leave no exit status.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (!is_ignored(signal)) sigaddset(&wanted, signal);  // nohup still means what it says.
  }
  signals_ = Fd(signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK), "signals");
  if (!signals_) throw os_error("watch for", "signals");
  sigprocmask(SIG_BLOCK, &wanted, &earlier_mask_);
}

Executor::~Executor() {
  signal_children(SIGKILL);
  read_signals();  // Or one that is pending would end us before the run's folder is removed.
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

void Executor::start(const Command& command, Handlers handlers) {
  Child child;
  try {
    child = spawn(command);
  } catch (const Error& error) {
    return handlers.ended({Ending::Kind::not_started, 0, error.what()}, 0);
  }
  processes_.push_back({std::move(child), std::move(handlers), Clock::now()});
}

void Executor::wait() {
  std::vector<pollfd> watched{{signals_.get(), POLLIN, 0}};
  for (const Process& process : processes_) {
    watched.push_back({process.child.output.get(), POLLIN, 0});
  }
  int timeout = -1;
  if (kill_at_) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*kill_at_ - Clock::now());
    timeout = std::max(0, static_cast<int>(left.count()));
  }
  if (poll(watched.data(), watched.size(), timeout) < 0 && errno != EINTR) {
    throw os_error("wait for", "the tests");
  }

  auto event = watched.begin();
  for (Process& process : processes_) {
    if ((++event)->revents != 0) read_output(process);
  }
  read_signals();
  reap();
  if (kill_at_ && Clock::now() >= *kill_at_) {
    signal_children(SIGKILL);
    kill_at_.reset();
  }
}

int Executor::stop_signal() {
  if (idle()) read_signals();  // Otherwise wait() does, and must not miss a SIGCHLD.
  return stop_signal_;
}

// Says whether there may be more.
bool Executor::read_output(Process& process) {
  static std::array<char, read_size> buffer;
  if (!process.child.output) return false;
  const ssize_t got = read(process.child.output.get(), buffer.data(), buffer.size());
  if (got > 0) process.handlers.output({buffer.data(), static_cast<std::size_t>(got)});
  if (got == 0) process.child.output = {};
  return got > 0;
}

void Executor::read_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    if (info.ssi_signo == SIGCHLD) continue;
    // Asked twice, we do not wait.
    signal_children(stop_signal_ == 0 ? SIGTERM : SIGKILL);
    if (stop_signal_ != 0) continue;
    stop_signal_ = static_cast<int>(info.ssi_signo);
    kill_at_ = Clock::now() + time_to_obey;
  }
}

// A process is over when it exits, and not when its pipe closes: what it left behind may hold that.
void Executor::reap() {
  for (auto process = processes_.begin(); process != processes_.end();) {
    const pid_t pid = process->child.pid;
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0) {
      ++process;
      continue;
    }
    kill(-pid, SIGKILL);  // While it is a zombie, its number cannot be another group's.
    int status = 0;
    if (waitpid(pid, &status, 0) != pid) throw os_error("wait for", "a test");
    const std::chrono::duration<double> elapsed = Clock::now() - process->began;
    for (int reads = 0; reads < reads_in_a_full_pipe && read_output(*process);) ++reads;

    const Handlers handlers = std::move(process->handlers);
    process = processes_.erase(process);
    handlers.ended(Ending::from_wait_status(status), elapsed.count());
  }
}

void Executor::signal_children(int signal) {
  for (const Process& process : processes_) kill(-process.child.pid, signal);
}

}  // namespace kpack
