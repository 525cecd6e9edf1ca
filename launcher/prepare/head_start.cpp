#include "prepare/head_start.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <exception>

namespace kpack {
namespace {

using Counts = std::array<std::uint64_t, 2>;  // The bytes done, and the total.

[[noreturn]] void work_in_child(const std::function<void(const Progress&)>& work, pid_t parent,
                                int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  fcntl(pipe, F_SETFL, O_NONBLOCK);  // Nobody reads until the probe has ended.
  try {
    work([pipe](std::uint64_t done, std::uint64_t total) {
      const Counts counts{done, total};
      [[maybe_unused]] const ssize_t sent = write(pipe, counts.data(), sizeof counts);
    });
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

HeadStart::HeadStart(const std::function<void(const Progress&)>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  pipe_ = Fd(ends[0], "a pipe");
  const Fd write_end(ends[1], "a pipe");
  std::signal(SIGCHLD, SIG_DFL);  // The child's id must stay its own until it is reaped here.
  const pid_t self = getpid();
  child_ = fork();
  if (child_ == 0) work_in_child(work, self, write_end.get());
}

HeadStart::~HeadStart() {
  if (child_ <= 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

void HeadStart::finish(const Progress& progress) {
  Counts counts{};
  while (TEMP_FAILURE_RETRY(read(pipe_.get(), counts.data(), sizeof counts)) == sizeof counts) {
    if (progress) progress(counts[0], counts[1]);
  }
}

}  // namespace kpack
