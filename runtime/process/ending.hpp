#pragma once

#include <string>

namespace kpack {

// How a process ended.
struct Ending {
  enum class Kind {
    exited,
    signalled,
    not_started,
    timed_out,  // We ended it, for taking too long.
    stopped,    // We ended it, since the run was to stop.
  };
  Kind kind = Kind::exited;
  int number = 0;      // The exit code, or the signal.
  std::string reason;  // For the last three kinds.

  static Ending from_wait_status(int status);
  [[nodiscard]] bool exited_with(int code) const { return kind == Kind::exited && number == code; }
  // "exited with code 2", "was killed by SIGSEGV (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

std::string signal_name(int signal);

}  // namespace kpack
