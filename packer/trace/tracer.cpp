#include "trace/tracer.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <ctime>
#include <tuple>
#include <utility>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
constexpr int system_call_stop = SIGTRAP | 0x80;

volatile std::sig_atomic_t out_of_time;

std::string read_text(pid_t thread, unsigned long address) {
  std::string text;
  for (; text.size() < PATH_MAX && text.find('\0') == std::string::npos; address += sizeof(long)) {
    errno = 0;
    append(text, ptrace(PTRACE_PEEKDATA, thread, address, nullptr));
    if (errno != 0) return {};
  }
  return text.substr(0, text.find('\0'));
}

struct Opened {
  long descriptor = -1;
  unsigned long path = 0;  // Its address.
};

// What a thread has opened, if it is on its way out of such a call.
Opened opened_by(pid_t thread) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return {};
#if defined(__x86_64__)
  // On the way into a call, its result is -ENOSYS.
  if (all.orig_rax == SYS_open) return {static_cast<long>(all.rax), all.rdi};
  if (all.orig_rax == SYS_openat) return {static_cast<long>(all.rax), all.rsi};
#else
  // The kernel puts 1 in x7 on the way out.
  if (all.regs[8] == SYS_openat && all.regs[7] == 1)
    return {static_cast<long>(all.regs[0]), all.regs[1]};
#endif
  return {};
}

class Tracer {
 public:
  explicit Tracer(pid_t first) : first_(first), threads_{first} {
    clock_gettime(CLOCK_REALTIME, &start_);
  }

  Trace follow(unsigned seconds) {
    while (!threads_.empty()) {
      if (out_of_time != 0 || ended_) {
        for (const pid_t thread : threads_) kill(thread, SIGKILL);
      }
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno != EINTR) break;
      if (thread > 0) handle(thread, status);
    }
    if (out_of_time != 0) {
      trace_.ending = {Ending::Kind::timed_out, 0, sformat("the timeout of {} s", seconds)};
    }
    for (auto& [program, paths] : trace_.opened) {
      std::erase_if(paths, [&](const auto& path) { return is_gone_or_changed(path); });
    }
    return std::move(trace_);
  }

 private:
  [[nodiscard]] bool is_gone_or_changed(const std::string& path) const {
    const auto status = status_of(path);
    return !status || std::tie(status->st_mtim.tv_sec, status->st_mtim.tv_nsec) >
                          std::tie(start_.tv_sec, start_.tv_nsec);
  }

  void handle(pid_t thread, int status) {
    if (!WIFSTOPPED(status)) {
      threads_.erase(thread);
      if (thread == first_) trace_.ending = Ending::from_wait_status(status);
      ended_ |= thread == first_;
      return;
    }
    const bool is_new = threads_.insert(thread).second;
    const int signal = WSTOPSIG(status);
    if (!std::exchange(began_, true)) {
      ptrace(PTRACE_SETOPTIONS, thread, nullptr, options);
    } else if (signal == system_call_stop) {
      note_call(thread);
    } else if (status >> 16 == 0 && !(is_new && signal == SIGSTOP)) {  // It is the program's own.
      ptrace(PTRACE_SYSCALL, thread, nullptr, static_cast<long>(signal));
      return;
    }
    ptrace(PTRACE_SYSCALL, thread, nullptr, nullptr);
  }

  void note_call(pid_t thread) {
    const auto [descriptor, path] = opened_by(thread);
    if (descriptor < 0) return;
    const auto real = read_link(sformat("/proc/{}/fd/{}", thread, descriptor));
    const auto program = read_link(sformat("/proc/{}/exe", thread));
    if (!real || !program || !is_file(*real)) return;
    // The name that was asked for may be a link's, and is the one that will be asked for again.
    const std::string asked = normal_path(read_text(thread, path));
    const bool holds =
        asked.starts_with('/') && !is_within(asked, "/proc") && try_real_path(asked) == real;
    trace_.opened[*program].insert(holds ? asked : *real);
  }

  pid_t first_;
  std::set<pid_t> threads_;
  timespec start_{};
  bool began_ = false;
  bool ended_ = false;
  Trace trace_;
};

}  // namespace

Trace trace_opens(const Command& command, unsigned seconds, Streams streams) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { out_of_time = 1; };
  sigaction(SIGALRM, &action, nullptr);
  out_of_time = 0;
  const pid_t first = start_traced(command, streams);
  alarm(seconds);
  Trace trace = Tracer(first).follow(seconds);
  alarm(0);
  return trace;
}

}  // namespace kpack
