#include "run/executor.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "stacks/stack_taker.hpp"

namespace kpack {
namespace {

constexpr auto time_to_die = std::chrono::seconds(5);
constexpr auto time_for_late_output = std::chrono::seconds(10);
// timeout(1) signals its child and then its whole group, so one request can come twice.
constexpr auto duplicate_signal_time = std::chrono::milliseconds(200);
constexpr int reads_in_a_full_pipe = 16;  // A pipe can be made to hold 1 MiB.

// GoogleTest prints two lines for each case, and waking the runner for each would take longer than
// a quick case does. So after many short reads, a process's output is left to gather between reads.
constexpr std::size_t short_reads_before_rests = 32;
constexpr std::size_t longest_short_read = 16'384;
constexpr auto rest_for_output = std::chrono::milliseconds(1);

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

bool Executor::Process::has_ended() const {
  return child.ending() && (late_output != LateOutput::awaited || child.output() < 0);
}

bool Executor::Process::may_still_write() const {
  return !ended || (late_output == LateOutput::awaited_briefly && child.output() >= 0 &&
                    Clock::now() < *ended + time_for_late_output);
}

Executor::Executor() {
  std::signal(SIGCHLD, SIG_DFL);  // If it was ignored, children would leave no exit status.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (!is_ignored(signal)) sigaddset(&wanted, signal);  // Respect nohup.
  }
  signals_ = Fd(signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK), "signals");
  if (!signals_) throw os_error("watch for", "signals");
  sigprocmask(SIG_BLOCK, &wanted, &earlier_mask_);
}

Executor::~Executor() {
  read_signals();  // A pending signal would kill us before the run's folder is removed.
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

pid_t Executor::start(std::size_t number, const Command& command, Handlers handlers) {
  try {
    return processes_.try_emplace(number, command, handlers).first->second.child.id();
  } catch (const Error& error) {
    handlers.ended({{Ending::Kind::not_started, 0, error.what()}});
    return 0;
  }
}

void Executor::drain(std::size_t number) {
  if (processes_.contains(number)) drain(processes_.at(number));
}

void Executor::drain(Process& process) {
  for (int reads = 0; reads < reads_in_a_full_pipe; ++reads) {
    const std::string_view bytes = process.child.read_output();
    if (bytes.empty()) break;
    process.handlers.output(bytes);
  }
}

void Executor::take_output(Process& process) {
  const std::string_view bytes = process.child.read_output();
  if (bytes.size() <= longest_short_read && ++process.short_reads > short_reads_before_rests)
    process.rests_until = Clock::now() + rest_for_output;
  process.handlers.output(bytes);
}

bool Executor::end(std::size_t number, std::chrono::seconds time_to_obey) {
  const Process* process = schedule_kill(number, time_to_obey);
  if (process != nullptr) process->child.terminate();
  return process != nullptr;
}

bool Executor::end_overdue(std::size_t number) {
  const Process* process = schedule_kill(number, usual_time_to_obey);
  if (process != nullptr) process->child.terminate_overdue();
  return process != nullptr;
}

// Returns null if the process has already ended, or has been told to.
Executor::Process* Executor::schedule_kill(std::size_t number, std::chrono::seconds time_to_obey) {
  if (!processes_.contains(number)) return nullptr;
  Process& process = processes_.at(number);
  if (process.kill_at || process.has_ended()) return nullptr;
  process.kill_at = Clock::now() + time_to_obey;
  return &process;
}

void Executor::wait(Clock::time_point until) {
  std::vector<pollfd> watched{{signals_.get(), POLLIN, 0}};
  for (const auto& [number, process] : processes_) {
    const bool rests = process.rests_until > Clock::now() && !process.child.ending();
    if (rests) until = std::min(until, process.rests_until);
    watched.push_back({rests ? -1 : process.child.output(), POLLIN, 0});
    watched.push_back({process.child.status_pipe(), POLLIN, 0});
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now());
  if (poll(watched.data(), watched.size(), std::max(0, static_cast<int>(left.count()))) < 0 &&
      errno != EINTR) {
    throw os_error("wait for", "the tests");
  }

  auto event = watched.begin();
  if (event->revents != 0) read_signals();
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    Process& process = entry->second;
    if ((++event)->revents != 0) take_output(process);
    if ((++event)->revents != 0) process.child.read_status();
    if (const auto exit = check_for_exit(process)) {
      const auto ended = std::move(process.handlers.ended);
      entry = processes_.erase(entry);
      ended(*exit);
    } else {
      ++entry;
    }
  }
}

int Executor::stop_signal() {
  if (processes_.empty()) read_signals();  // Otherwise wait() does.
  return stop_signal_;
}

void Executor::kill(Process& process) {
  if (process.give_up_at) return;
  process.child.kill();
  process.give_up_at = Clock::now() + time_to_die;
}

// Stacks are worth a wait, unless the user wants the run to stop.
bool Executor::waits_for_stacks(Process& process) const {
  if (!process.child.is_taking_stacks() || stop_signal_ != 0) return false;
  if (!process.began_stacks) process.began_stacks = Clock::now();
  return Clock::now() < *process.began_stacks + stacks::longest_call;
}

// Returns the process's exit once it and all its descendants have gone. The end of the output pipe
// would not do as the sign, since any descendant may close the pipe or hold it open.
std::optional<Executor::Exit> Executor::check_for_exit(Process& process) const {
  const auto now = Clock::now();
  Child& child = process.child;
  if (process.has_ended() && !process.ended) process.ended = now;
  if (waits_for_stacks(process)) {
    if (process.kill_at) process.kill_at = now + usual_time_to_obey;
  } else if (process.kill_at ? now >= *process.kill_at : !process.may_still_write()) {
    kill(process);
  }
  Exit exit;
  if (!child.is_gone()) {
    if (!process.give_up_at || now < *process.give_up_at) return std::nullopt;
    exit.survivors = child.abandon();
  }
  drain(process);
  exit.ending = child.ending().value();
  exit.stacks = child.stacks();
  exit.seconds = std::chrono::duration<double>(process.ended.value_or(now) - process.began).count();
  return exit;
}

void Executor::read_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    if (stop_signal_ == 0) {
      stop_signal_ = static_cast<int>(info.ssi_signo);
      stop_time_ = Clock::now();
    } else if (info.ssi_signo != SIGPIPE && Clock::now() > stop_time_ + duplicate_signal_time) {
      asked_twice_ = true;
      for (auto& [number, process] : processes_) kill(process);
    }
  }
}

}  // namespace kpack
