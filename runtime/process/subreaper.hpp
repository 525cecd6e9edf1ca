// A test may leave children behind, and they may leave its session. Only a cgroup or a namespace
// would contain them, and a target may allow neither. So each test runs under a small kpack process
// that is a subreaper (PR_SET_CHILD_SUBREAPER). Whatever the test starts stays below the subreaper,
// which kills it all when the test ends, when it is told to, or when its own parent dies.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <vector>

namespace kpack {
struct ProcessInfo {
  pid_t pid = 0;
  pid_t group = 0;
  char state = '?';  // The state letter that ps shows.
  std::string name;
};

// Returns the children of `ancestor`, their children, and so on. Returns no processes if /proc
// belongs to another PID namespace, where the numbers mean other processes.
std::vector<ProcessInfo> descendants_of(pid_t ancestor);

namespace subreaper {

constexpr int terminate_order = SIGTERM;  // Asks the subreaper to forward SIGTERM to all, and wait.
constexpr int overdue_order = SIGUSR2;    // The same, after taking every process's stacks.
constexpr int kill_order = SIGUSR1;

// A message on the subreaper's pipe. The pipe closes when the subreaper has no descendants left.
struct Note {
  enum class Kind {
    not_started,    // The value is an errno.
    ended,          // The value is a wait status.
    taking_stacks,  // The subreaper needs time, until it sends `stacks`.
    stacks,         // The value is the size of the text that follows the note.
  };
  Kind kind;
  int value;
};

void send(int pipe, Note note);

// Runs the subreaper of the process `test`, reports on `pipe`, and exits when no descendant is
// left. The caller must have blocked all signals. With `takes_stacks`, the subreaper also reports
// the stacks of a test that ends badly: see stacks/stack_taker.hpp. With `spares_children`, the
// test's children outlive the test, until the subreaper is told to end them.
[[noreturn]] void supervise(pid_t test, int pipe, bool takes_stacks, bool spares_children) noexcept;

}  // namespace subreaper
}  // namespace kpack
