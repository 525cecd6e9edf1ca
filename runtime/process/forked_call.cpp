#include "process/forked_call.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/files.hpp"

namespace kpack {
namespace {

// A child that cannot be killed must not keep a lock, or the pipe of whoever reads our output.
[[noreturn]] void call_in_child(const std::function<std::string()>& function, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close_files_but(pipe);
  try {
    write_all(pipe, "a pipe", function());
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

ForkedCall::ForkedCall(const std::function<std::string()>& function) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  pipe_ = Fd(ends[0], "a pipe");
  const Fd write_end(ends[1], "a pipe");
  child_ = fork();
  if (child_ == 0) call_in_child(function, write_end.get());
}

ForkedCall::~ForkedCall() {
  if (child_ <= 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, pipe_ ? WNOHANG : 0);
}

std::optional<std::string> ForkedCall::result() {
  constexpr int milliseconds_to_wait = 5;
  std::array<char, 4096> buffer{};
  for (pollfd ready{pipe_.get(), POLLIN, 0}; pipe_ && poll(&ready, 1, milliseconds_to_wait) > 0;) {
    const ssize_t got = read(pipe_.get(), buffer.data(), buffer.size());
    if (got > 0) bytes_.append(buffer.data(), static_cast<std::size_t>(got));
    if (got <= 0) pipe_ = {};
  }
  return pipe_ ? std::nullopt : std::optional(bytes_);
}

}  // namespace kpack
