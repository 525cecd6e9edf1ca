// The one place where processes start.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"
#include "process/subreaper.hpp"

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

// What becomes of output that a program's children write after the program has ended, as tee does.
enum class LateOutput {
  lost,             // The children are killed at once.
  awaited_briefly,  // They get some seconds to close the output.
  awaited,          // The program counts as running until they have closed the output.
};

struct Command {
  Strings arguments;  // The first argument is the program's path.
  Environment environment;
  std::string folder;
  std::vector<int> namespaces;  // The namespaces to join: see process/mount_namespace.hpp.
  int input = -1;               // A descriptor for a Child's stdin, in place of /dev/null.
  int errors = -1;              // A descriptor for a Child's stderr, to keep it apart from stdout.
  // If not empty, this is the command that really starts, with the program and its arguments
  // appended.
  Strings starter;
  std::string program;        // The file to run, if the first argument is only its name.
  bool takes_stacks = false;  // For Child::stacks().
  LateOutput late_output = LateOutput::lost;  // Unless it is lost, only kill() ends the children.
};

// A running program and all its descendants, below a subreaper: see process/subreaper.hpp. The
// program has its own session and no blocked signals, and is killed if this process dies.
class Child {
 public:
  explicit Child(const Command& command);
  ~Child();

  [[nodiscard]] pid_t id() const { return subreaper_; }
  // Descriptors to poll. output() carries stdout and stderr, and status_pipe() reports the
  // program's end.
  [[nodiscard]] int output() const { return output_.get(); }
  [[nodiscard]] int status_pipe() const { return status_pipe_.get(); }
  // Read from those two descriptors without blocking. read_output() returns the bytes available
  // now, possibly none, which stay valid until the next call on any Child.
  std::string_view read_output();
  void read_status();

  // Returns how the program itself ended, or nullopt until read_status() has seen it end.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  // Whether the program and all that it started have ended.
  [[nodiscard]] bool is_gone() const { return subreaper_ == 0; }

  // Whether the subreaper is working on stacks. kill() cuts that work short.
  [[nodiscard]] bool is_taking_stacks() const { return is_taking_stacks_; }
  // The stacks of the processes that crashed or hung, if the program ended badly.
  [[nodiscard]] const std::string& stacks() const { return stacks_; }

  void terminate() const;
  // Like terminate(), but first takes the stacks of all the processes.
  void terminate_overdue() const;
  void kill() const;
  // Gives up on processes that cannot be killed, and returns them.
  std::vector<ProcessInfo> abandon();

 private:
  bool take_note();
  void reap_subreaper();

  std::string program_;
  bool is_test_;
  pid_t subreaper_ = 0;
  Fd output_;
  Fd status_pipe_;
  std::string unread_notes_;
  std::optional<Ending> ending_;
  bool is_taking_stacks_ = false;
  std::string stacks_;
};

// Runs `command` as a shell would, with this process's streams, terminal and process group, and
// returns how it ended. Signals sent to this process are forwarded.
Ending run_attached(const Command& command);

// Returns whether a test, or a command of run_attached(), may have left a process that still runs.
// A Child counts as a test if its command has a starter.
bool may_have_left_processes();

enum class Streams { none, ours };
// Starts `command` as a ptrace tracee that stops at its exec, and returns its PID. `streams` says
// whether the program gets /dev/null or this process's standard streams.
pid_t start_traced(const Command& command, Streams streams);

// Returns the absolute path at which a shell with `environment` would find the program `name`.
std::optional<std::string> find_program(const std::string& name, const Environment& environment);

struct Captured {
  Ending ending;
  std::string output;  // The program's stdout and stderr together.
};

// Runs `command`, and returns how it ended and about the first `most_output` bytes of its output.
// Unless `seconds` is 0, the program is killed after that long. The call returns even if the
// program cannot be killed.
Captured run_captured(const Command& command, double seconds,
                      std::size_t most_output = std::size_t{1} << 20U);
// The same for several commands, which run side by side.
std::vector<Captured> run_all_captured(const std::vector<Command>& commands, double seconds,
                                       std::size_t most_output = std::size_t{1} << 20U);

}  // namespace kpack
