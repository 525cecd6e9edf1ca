// How a test's process asks for its stacks to be taken. Code without a libc includes this header
// too.
//
// The sender is the redirector's signal handler in the process that crashed, or else the watcher of
// that process. The sender queues `report_signal` for the test's subreaper, and waits until the
// subreaper sends the same signal back. The signal's fields are:
//
//   si_pid     the result of pack_cause()
//   si_errno   the sender's process. qemu drops this field, but no watcher can run under qemu.
//   si_value   the address of a CrashReport in the sender's memory
#pragma once

#include <sys/ucontext.h>
#include <sys/user.h>

#include <array>
#include <csignal>
#include <cstdint>

namespace kpack::stacks {

constexpr int report_signal = 55;  // A real-time signal, so that two reports do not merge.
// A watcher that sees SIGSTOP with this value drops the signal, and reports with the signal 0.
constexpr int request_to_watcher = 0x6b70'6b73;

constexpr std::array crash_signals{SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGSYS};

constexpr bool is_crash_signal(int signal) {
  bool found = false;
  for (const int each : crash_signals) found |= each == signal;
  return found;
}

// The names of kpack's processes, as ps shows them.
constexpr const char* subreaper_name = "kpack-subreaper";
constexpr const char* watcher_name = "kpack-watcher";
constexpr const char* unwinder_name = "kpack-unwinder";

// A thread's id has at most 22 bits.
constexpr int pack_cause(int thread, int signal) {
  return thread << 8 | signal;
}
constexpr int thread_of_cause(int cause) {
  return cause >> 8;
}
constexpr int signal_of_cause(int cause) {
  return cause & 0xff;
}

struct ThreadRegisters {
#if defined(__x86_64__)
  static constexpr unsigned count = 16;
  static constexpr unsigned stack_pointer = 7;
#else
  static constexpr unsigned count = 32;
  static constexpr unsigned stack_pointer = 31;
#endif

  long thread;
  unsigned long long pc;
  std::array<unsigned long long, count> values;  // In the order of their DWARF numbers.
};

struct CrashReport {
  bool has_fault_address;
  std::uintptr_t fault_address;
  std::uintptr_t threads;  // The address of an array of ThreadRegisters.
  std::size_t thread_count;
};

#if defined(__x86_64__)

inline ThreadRegisters registers_of(long thread, const user_regs_struct& all) {
  return {thread,
          all.rip,
          {all.rax, all.rdx, all.rcx, all.rbx, all.rsi, all.rdi, all.rbp, all.rsp, all.r8, all.r9,
           all.r10, all.r11, all.r12, all.r13, all.r14, all.r15}};
}

inline ThreadRegisters registers_of(long thread, const mcontext_t& context) {
  const auto at = [&](int place) { return static_cast<unsigned long long>(context.gregs[place]); };
  return {thread,
          at(REG_RIP),
          {at(REG_RAX), at(REG_RDX), at(REG_RCX), at(REG_RBX), at(REG_RSI), at(REG_RDI),
           at(REG_RBP), at(REG_RSP), at(REG_R8), at(REG_R9), at(REG_R10), at(REG_R11), at(REG_R12),
           at(REG_R13), at(REG_R14), at(REG_R15)}};
}

#else

// `all` is a user_regs_struct or an mcontext_t.
template <typename Registers>
ThreadRegisters registers_of(long thread, const Registers& all) {
  ThreadRegisters result{thread, all.pc};
  for (unsigned i = 0; i < ThreadRegisters::stack_pointer; ++i) result.values[i] = all.regs[i];
  result.values[ThreadRegisters::stack_pointer] = all.sp;
  return result;
}

#endif

}  // namespace kpack::stacks
