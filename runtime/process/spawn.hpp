// The one place where processes start.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"
#include "process/ending.hpp"
#include "process/process_tree.hpp"

namespace kpack {

struct Command {
  Strings arguments;  // The first is the program's path.
  Environment environment;
  std::string folder;
  std::vector<int> namespaces;  // To join: see process/mount_namespace.hpp.
  int input = -1;               // For a Child, in place of /dev/null.
  int errors = -1;              // For a Child, to keep its stderr apart.
};

// A program and all that it starts, below a subreaper: see process/subreaper.hpp.
// It reads /dev/null, has a session of its own and no signal blocked, and is killed if we die.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // To poll: its stdout and stderr together, and what tells of its end.
  [[nodiscard]] int output() const { return output_.get(); }
  [[nodiscard]] int news() const { return news_.get(); }
  // Neither blocks. The first is good until the next call, and empty if there is nothing now.
  std::string_view read_output();
  void read_news();

  // Of the program itself, once it has ended.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  // Whether the program and all that it started have ended.
  [[nodiscard]] bool is_gone() const { return subreaper_ == 0; }

  void terminate() const;
  void kill() const;
  // Stops waiting for what will not die, and says what that is.
  std::vector<ProcessInfo> abandon();

 private:
  void reap_subreaper();

  std::string program_;
  pid_t subreaper_ = 0;
  Fd output_;
  Fd news_;
  std::optional<Ending> ending_;
};

// Runs a program as a shell would, with our streams, our terminal and our process group. Signals
// that are sent to us are passed on.
Ending run_attached(const Command& command);

enum class Streams { none, ours };
// Starts a program that stops at once for our ptrace.
pid_t start_traced(const Command& command, Streams streams);

// Where a shell would find the program, as an absolute path.
std::optional<std::string> find_program(const std::string& name, const Environment& environment);

}  // namespace kpack
