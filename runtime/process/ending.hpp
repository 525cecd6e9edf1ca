#pragma once

#include <string>

namespace kpack {

// How a process ended.
struct Ending {
  enum class Kind {
    exited,
    signalled,
    not_started,
    timed_out,  // kpack killed the process for taking too long.
    stopped,    // kpack killed the process because the run was stopping.
  };
  Kind kind = Kind::exited;
  int number = 0;      // The exit code, or the signal.
  std::string reason;  // The cause, for not_started, timed_out and stopped.

  static Ending from_wait_status(int status);
  [[nodiscard]] bool exited_with(int code) const { return kind == Kind::exited && number == code; }
  // Returns a phrase such as "exited with code 2" or "was killed by SIGSEGV (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

std::string signal_name(int signal);

}  // namespace kpack
