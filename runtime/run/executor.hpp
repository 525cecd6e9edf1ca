#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "base/fd.hpp"
#include "process/spawn.hpp"

namespace kpack {

// Owns the child processes, and the one poll loop that serves them.
// While an Executor exists, it receives the signals that would otherwise end this process.
class Executor {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds usual_time_to_obey{2};

  struct Exit {
    Ending ending;
    double seconds = 0;
    std::vector<ProcessInfo> survivors;  // The processes that SIGKILL did not end.
    std::string stacks;                  // Of the processes that crashed, or were found hanging.
  };
  struct Handlers {
    std::function<void(std::string_view)> output;
    std::function<void(const Exit&)> ended;
  };

  Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // The number is the caller's name for the process. Returns the id of the new child, or 0.
  pid_t start(std::size_t number, const Command& command, Handlers handlers);
  // Ends the process and its descendants, by SIGTERM and then SIGKILL. Returns false if the process
  // has already ended, or has been told to.
  bool end(std::size_t number, std::chrono::seconds time_to_obey = usual_time_to_obey);
  // Like end(), for a process that ran out of time. Its Exit then has the stacks.
  bool end_overdue(std::size_t number);
  // Hands on all that the process has printed so far.
  void drain(std::size_t number);
  // Waits until something happens, or the time comes, and calls the handlers.
  void wait(Clock::time_point until);

  // The first signal that asked the run to stop, or 0. A second signal kills every child at once.
  int stop_signal();
  [[nodiscard]] bool asked_twice() const { return asked_twice_; }

 private:
  struct Process {
    Process(const Command& command, Handlers its_handlers)
        : child(command), handlers(std::move(its_handlers)), late_output(command.late_output) {}

    [[nodiscard]] bool has_ended() const;
    [[nodiscard]] bool may_still_write() const;

    Child child;
    Handlers handlers;
    LateOutput late_output;
    Clock::time_point began = Clock::now();
    std::optional<Clock::time_point> ended;
    std::optional<Clock::time_point> began_stacks;
    std::size_t short_reads = 0;
    Clock::time_point rests_until;  // Its output is not watched until then.
    std::optional<Clock::time_point> kill_at;
    std::optional<Clock::time_point> give_up_at;
  };

  static void drain(Process& process);
  static void take_output(Process& process);
  static void kill(Process& process);
  Process* schedule_kill(std::size_t number, std::chrono::seconds time_to_obey);
  bool waits_for_stacks(Process& process) const;
  std::optional<Exit> check_for_exit(Process& process) const;
  void read_signals();

  sigset_t earlier_mask_{};
  Fd signals_;
  std::map<std::size_t, Process> processes_;
  int stop_signal_ = 0;
  Clock::time_point stop_time_;
  bool asked_twice_ = false;
};

}  // namespace kpack
