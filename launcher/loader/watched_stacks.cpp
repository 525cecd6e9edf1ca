// A process can have only one tracer, so the watcher reads a watched program's registers for the
// subreaper. The watcher sees every signal before the program does, and so needs no handler.
#include "loader/watched_stacks.hpp"

#include <dirent.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <array>
#include <ctime>

#include "loader/misses.hpp"
#include "loader/report_crash.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

using stacks::ThreadRegisters;

constexpr std::size_t most_threads = 4096;

// Whether `signal` is in the set that follows `label` in `status`, as 16 hex digits.
bool is_in_set(std::string_view status, std::string_view label, int signal) {
  const std::size_t at = status.find(label);
  const auto bit = static_cast<unsigned>(signal - 1);
  if (at == std::string_view::npos || status.size() < at + label.size() + 16) return false;
  const char digit = status[at + label.size() + 15 - bit / 4];
  return ((digit <= '9' ? digit - '0' : digit - 'a' + 10) >> bit % 4 & 1) != 0;
}

bool is_fatal(long thread, int signal) {
  static std::array<char, 16384> status;
  return stacks::is_crash_signal(signal) && read_process_file(thread, "status", status) &&
         !is_in_set(status.data(), "\nSigCgt:\t", signal) &&
         !is_in_set(status.data(), "\nSigIgn:\t", signal);
}

// Writes the ids of the threads in the process of `member` to `threads`, and returns their count.
std::size_t list_threads(long member, std::span<ThreadRegisters> threads) {
  alignas(dirent64) std::array<char, 4096> buffer{};
  const long folder = open_file(
      (TextBuffer(buffer) << "/proc/" << static_cast<unsigned long>(member) << "/task").c_str());
  std::size_t count = 0;
  for (long size = 0; (size = system_call(SYS_getdents64, folder, address_of(buffer.data()),
                                          buffer.size())) > 0;) {
    for (long at = 0; at < size && count < threads.size();) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      if (const unsigned long id = number_at(entry->d_name))
        threads[count++].thread = static_cast<long>(id);
      at += entry->d_reclen;
    }
  }
  close_file(folder);
  return count;
}

// Stops the threads in the process of `stopped`, and returns the registers of those that stop
// within a second. The watcher's loop later learns of each stop, and resumes the thread.
std::span<ThreadRegisters> stop_threads(long stopped) {
  static std::array<ThreadRegisters, most_threads> threads;
  const std::span listed(threads.data(), list_threads(stopped, threads));
  for (ThreadRegisters& each : listed) {
    if (each.thread != stopped && system_call(SYS_ptrace, PTRACE_INTERRUPT, each.thread) != 0)
      each.thread = 0;
  }
  const timespec millisecond{0, 1'000'000};
  int waits_left = 1000;
  std::size_t count = 0;
  for (const ThreadRegisters& each : listed) {
    user_regs_struct all{};
    iovec place{&all, sizeof all};
    const auto read = [&] {
      return system_call(SYS_ptrace, PTRACE_GETREGSET, each.thread, NT_PRSTATUS,
                         address_of(&place)) == 0;
    };
    while (each.thread != 0 && !read() && waits_left-- > 0)
      system_call(SYS_nanosleep, address_of(&millisecond));
    if (read()) threads[count++] = stacks::registers_of(each.thread, all);
  }
  return {threads.data(), count};
}

}  // namespace

int report_for_stacks(long thread, int signal) {
  siginfo_t cause{};
  if (!run_table()->head->runner_polls || (signal != SIGSTOP && !is_fatal(thread, signal)) ||
      system_call(SYS_ptrace, PTRACE_GETSIGINFO, thread, 0, address_of(&cause)) != 0)
    return signal;
  if (signal != SIGSTOP) {
    report_crash(thread, &cause, stop_threads(thread));
    return signal;
  }
  if (cause.si_code != SI_QUEUE || cause.si_int != stacks::request_to_watcher) return signal;
  report_crash(thread, nullptr, stop_threads(thread));
  return 0;
}

}  // namespace kpack::loader
