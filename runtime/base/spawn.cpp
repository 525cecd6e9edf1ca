#include "base/spawn.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

struct Pipe {
  Fd read_end;
  Fd write_end;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make", "a pipe");
  return {Fd(ends[0], "a pipe"), Fd(ends[1], "a pipe")};
}

std::vector<char*> pointers_to(const Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

// fork, since posix_spawn cannot ask for a signal at the parent's death, and tries clone3 first.
Child spawn(const Command& command) {
  const auto arguments = pointers_to(command.arguments);
  const auto environment = pointers_to(command.environment.entries());
  const Fd input = Fd::open("/dev/null");
  Pipe output = make_pipe();
  Pipe failure = make_pipe();  // Carries errno back. A successful exec closes it.
  const pid_t parent = getpid();

  const pid_t pid = fork();
  if (pid < 0) throw os_error("start", command.arguments.front());
  if (pid == 0) {
    setsid();  // In our session, a test that touched the terminal would be stopped for ever.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (getppid() == parent && dup2(input.get(), STDIN_FILENO) >= 0 &&
        dup2(output.write_end.get(), STDOUT_FILENO) >= 0 &&
        dup2(output.write_end.get(), STDERR_FILENO) >= 0 && chdir(command.folder.c_str()) == 0) {
      execve(arguments[0], arguments.data(), environment.data());
    }
    const int reason = errno;
    [[maybe_unused]] const ssize_t sent = write(failure.write_end.get(), &reason, sizeof reason);
    _exit(exit_code::test_not_loaded);
  }

  failure.write_end.close();
  int reason = 0;
  if (TEMP_FAILURE_RETRY(read(failure.read_end.get(), &reason, sizeof reason)) > 0) {
    waitpid(pid, nullptr, 0);
    throw os_error("start", command.arguments.front(), reason);
  }
  fcntl(output.read_end.get(), F_SETFL, O_NONBLOCK);
  return {pid, std::move(output.read_end)};
}

Ending Ending::from_wait_status(int status) {
  if (WIFSIGNALED(status)) return {Kind::signalled, WTERMSIG(status)};
  return {Kind::exited, WEXITSTATUS(status)};
}

std::string Ending::describe() const {
  if (kind == Kind::exited) return sformat("exited with code {}", number);
  if (kind == Kind::not_started) return sformat("did not start ({})", reason);
  return sformat("was killed by {} ({})", signal_name(number), strsignal(number));
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? sformat("SIG{}", name) : sformat("signal {}", signal);
}

}  // namespace kpack
