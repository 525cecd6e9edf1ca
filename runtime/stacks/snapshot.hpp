#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "stacks/threads.hpp"

namespace kpack::stacks {

// A message of crash_report.hpp, as the subreaper receives it.
struct Report {
  pid_t sender = 0;  // 0 if there is no report.
  pid_t thread = 0;
  int signal = 0;  // 0 in a watcher's answer to a request.
  std::uintptr_t address = 0;
};

// A process whose stacks are wanted.
struct Subject {
  pid_t id = 0;
  std::string heading;
  std::vector<Thread> threads;
  Report report;
};

// Says how long to wait for a Snapshot.
struct Patience {
  std::chrono::steady_clock::time_point deadline;
  std::function<bool()> is_cancelled;
};

// The stacks of one process at one moment.
//
// libdw reads files of any quality, and a read of memory can block in a hung driver. So a child
// process does that work, and may fault or hang without harm. The child first finds each frame's
// address, which is quick. It looks up names only on request, since most crashes of a test's
// children are intended. It then sends one text from the symbol tables, and a better text from the
// debug information.
class Snapshot {
 public:
  // Starts the child. The threads of `subject` must stay still until await_frames() returns.
  explicit Snapshot(const Subject& subject);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  void await_frames(const Patience& patience);
  void request_text() const;
  // Returns the heading, and the best text that the child sends in time or else the reason for
  // none.
  std::string await_text(const Patience& patience);

 private:
  void await_messages(std::size_t count, const Patience& patience);

  std::string heading_;
  std::string obstacle_;
  Fd socket_;
  std::string received_;  // A NUL ends each message.
};

}  // namespace kpack::stacks
