#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <list>
#include <optional>
#include <string_view>

#include "base/fd.hpp"
#include "base/spawn.hpp"

namespace kpack {

// Owns the child processes, and the one poll loop that serves them.
// While it lives, the signals that would end us arrive here instead.
class Executor {
 public:
  struct Handlers {
    std::function<void(std::string_view)> output;
    std::function<void(const Ending&, double seconds)> ended;
  };

  Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  void start(const Command& command, Handlers handlers);
  [[nodiscard]] bool idle() const { return processes_.empty(); }
  // Waits until something happens, and calls the handlers.
  void wait();
  // The first signal that asked us to stop, or 0. It has been passed on to the children.
  int stop_signal();

 private:
  using Clock = std::chrono::steady_clock;

  struct Process {
    Child child;
    Handlers handlers;
    Clock::time_point began;
  };

  void read_signals();
  void reap();
  void signal_children(int signal);
  static bool read_output(Process& process);

  sigset_t earlier_mask_{};
  Fd signals_;
  std::list<Process> processes_;
  int stop_signal_ = 0;
  std::optional<Clock::time_point> kill_at_;
};

}  // namespace kpack
