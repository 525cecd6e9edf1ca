// Takes the stacks of one test's processes. It runs in the test's subreaper, so a slow stack holds
// up no other test. docs/stacks.md describes the result.
#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "stacks/snapshot.hpp"

namespace kpack::stacks {

// No call of a StackTaker should take this long.
constexpr std::chrono::seconds longest_call(60);

// The caller must have blocked `report_signal`.
class StackTaker {
 public:
  // `test` is the test's top process. Once `is_cancelled` returns true, no call waits any longer.
  StackTaker(pid_t test, std::function<bool()> is_cancelled)
      : test_(test), is_cancelled_(std::move(is_cancelled)) {}

  // Handles the `report_signal` in `message`, and lets the process that crashed go on to die.
  void take_crash(const siginfo_t& message);
  // Takes the stacks of `processes`, and calls `then` while their threads are still stopped.
  void take_hang(std::vector<pid_t> processes, const std::function<void()>& then);

  // Returns the wait status that the top process would have had without kpack, given its real
  // `status`. The two differ if one thread exits while another thread is reporting its crash.
  int correct_status(int status);
  // Whether describe() has anything to say about a top process that ended with `status`.
  [[nodiscard]] bool can_explain(int status) const;
  // Returns the text of all the stacks that were taken.
  [[nodiscard]] std::string describe();
  // Drops the stacks, and takes no more.
  void finish();

 private:
  [[nodiscard]] Patience patience(std::chrono::seconds time) const;
  [[nodiscard]] Subject subject_for(pid_t process, const Report& report) const;
  void take_reported(pid_t process, const Report& report, std::list<Snapshot>& snapshots) const;
  bool take_through_watcher(pid_t process);

  pid_t test_;
  std::function<bool()> is_cancelled_;
  bool is_finished_ = false;
  int fatal_signal_ = 0;         // The signal that the top process has reported, or 0.
  std::list<Snapshot> causes_;   // The top process's crash, or the processes that hung.
  std::list<Snapshot> earlier_;  // The latest crashes of other processes, the newest first.
  std::string notes_;
};

}  // namespace kpack::stacks
