// The one place where processes start.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/environment.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {

struct Command {
  Strings arguments;  // The first is the program's path.
  Environment environment;
  std::string folder;
};

struct Child {
  pid_t pid = 0;  // It leads a session and a process group of its own.
  Fd output;      // Its stdout and stderr together. Reading never blocks.
};

// The child reads /dev/null, has no signal blocked, and is killed if we die.
// Throws if the program could not be started.
Child spawn(const Command& command);

// How a process ended.
struct Ending {
  enum class Kind { exited, signalled, not_started };
  Kind kind = Kind::exited;
  int number = 0;      // The exit code, or the signal.
  std::string reason;  // Why it did not start.

  static Ending from_wait_status(int status);
  [[nodiscard]] bool exited_with(int code) const { return kind == Kind::exited && number == code; }
  // "exited with code 2", "was killed by SIGSEGV (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

std::string signal_name(int signal);

}  // namespace kpack
