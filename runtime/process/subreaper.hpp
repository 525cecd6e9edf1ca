// A test may leave children behind, and they may leave its session. Nothing short of a cgroup or a
// namespace holds them, and a target allows neither. So a small process of ours stands above each
// test as a subreaper: whatever the test starts stays below that subreaper, which ends it all when
// the test ends, when it is told to, or when we die.
#pragma once

#include <sys/types.h>

#include <csignal>

namespace kpack::subreaper {

constexpr int terminate_order = SIGTERM;  // Send SIGTERM to them all, and wait for them.
constexpr int kill_order = SIGUSR1;

// What comes through the subreaper's pipe, which closes when nothing is left below it.
struct Note {
  enum class Kind { not_started, ended };
  Kind kind;
  int value;  // errno, or a wait status.
};

void send(int pipe, Note note);

// The life of a subreaper that has started `test`. All signals must be blocked.
[[noreturn]] void keep(pid_t test, int pipe) noexcept;

}  // namespace kpack::subreaper
