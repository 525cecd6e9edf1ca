// Finds a process's threads, and holds them still to read their registers.
#pragma once

#include <sys/types.h>

#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "stacks/crash_report.hpp"

namespace kpack::stacks {

struct Thread {
  pid_t id = 0;
  std::string name;
  std::optional<ThreadRegisters> registers;
  bool has_only_pc_and_sp = false;  // The other registers are unknown.
  std::string obstacle;             // Why ptrace gave no registers, as a clause.
};

// Returns the value after "`field`:" in /proc/`id`/status, or "".
std::string status_field(pid_t id, std::string_view field);
// The same for a field that holds a process's id, or 0.
pid_t status_id(pid_t id, std::string_view field);

// Returns the threads of `process` that have not ended, without their registers.
std::vector<Thread> threads_of(pid_t process);

// Keeps threads stopped by ptrace for as long as this object lives. Under Yama's usual setting,
// only an ancestor of their process can do that.
//
// A thread that sleeps in a driver never stops, and ptrace cannot let go of a thread that has not
// stopped. But Linux lets go of every tracee when its tracer ends, so the tracer is a short-lived
// thread.
class HeldThreads {
 public:
  // Fills in the registers or the obstacle of each of `threads`.
  explicit HeldThreads(const std::vector<Thread*>& threads);
  HeldThreads(const HeldThreads&) = delete;
  HeldThreads& operator=(const HeldThreads&) = delete;
  ~HeldThreads();

  // Keeps the threads stopped until their process has been killed, or for a second.
  void hold_until_killed() { awaits_kill_ = true; }

 private:
  void trace(const std::vector<Thread*>& threads);

  std::promise<void> stopped_;
  std::promise<void> released_;
  bool awaits_kill_ = false;
  pid_t tracer_id_ = 0;
  std::thread tracer_;
};

}  // namespace kpack::stacks
