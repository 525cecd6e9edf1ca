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

constexpr long ptrace_options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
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
  unsigned long path = 0;  // The address of the path in the thread's memory.
};

// Returns the file that `thread` has opened, if the thread is returning from open or openat.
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

// Whether `thread` has become a bundle's starter, which is about to have a watcher trace it.
bool wants_own_tracer(pid_t thread) {
  const Strings words =
      split(try_read_file(sformat("/proc/{}/cmdline", thread)).value_or(""), std::string(1, '\0'));
  return words.size() > 2 && name_of(words[0]) == "kpack-start" && words[1] == "watch";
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
    std::erase_if(trace_.started, [&](const auto& path) { return is_gone_or_changed(path); });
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
    if (status >> 16 == PTRACE_EVENT_EXEC) note_start(thread);
    if (!std::exchange(began_, true)) {
      ptrace(PTRACE_SETOPTIONS, thread, nullptr, ptrace_options);
    } else if (signal == system_call_stop) {
      note_call(thread);
    } else if (status >> 16 == PTRACE_EVENT_EXEC && wants_own_tracer(thread)) {
      threads_.erase(thread);
      ptrace(PTRACE_DETACH, thread, nullptr, nullptr);
      return;
    } else if (status >> 16 == 0 && !(is_new && signal == SIGSTOP)) {  // Pass the signal on.
      ptrace(PTRACE_SYSCALL, thread, nullptr, static_cast<long>(signal));
      return;
    }
    ptrace(PTRACE_SYSCALL, thread, nullptr, nullptr);
  }

  // The auxiliary vector has the path that was given to execve, even for a script or a link.
  void note_start(pid_t thread) {
    const std::string vector = try_read_file(sformat("/proc/{}/auxv", thread)).value_or("");
    for (std::size_t at = 0; at + sizeof(Elf64_auxv_t) <= vector.size();
         at += sizeof(Elf64_auxv_t)) {
      const auto entry = ByteView(vector).read<Elf64_auxv_t>(at);
      const std::string path = entry.a_type == AT_EXECFN ? read_text(thread, entry.a_un.a_val) : "";
      if (path.starts_with('/') && !is_within(path, "/proc"))
        trace_.started.insert(normal_path(path));
    }
  }

  void note_call(pid_t thread) {
    const auto [descriptor, path] = opened_by(thread);
    if (descriptor < 0) return;
    const auto real = read_link(sformat("/proc/{}/fd/{}", thread, descriptor));
    const auto program = read_link(sformat("/proc/{}/exe", thread));
    if (!real || !program || !(is_file(*real) || is_folder(*real))) return;
    // The program may have asked for a link, and will ask for the same name on the target.
    const std::string asked = normal_path(read_text(thread, path));
    const bool is_same_file =
        asked.starts_with('/') && !is_within(asked, "/proc") && try_real_path(asked) == real;
    trace_.opened[*program].insert(is_same_file ? asked : *real);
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
