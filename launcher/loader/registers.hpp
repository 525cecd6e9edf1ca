// The registers of a traced thread that is stopped at a system call.
#pragma once

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "loader/path_arguments.hpp"
#include "loader/system_calls.hpp"

namespace kpack::loader {

class Registers {
 public:
  void read(long thread) { transfer(PTRACE_GETREGSET, thread, NT_PRSTATUS, all_); }
  void write(long thread) { transfer(PTRACE_SETREGSET, thread, NT_PRSTATUS, all_); }

  [[nodiscard]] Words arguments() {
    Words words{};
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = static_cast<long>(argument(i));
    return words;
  }
  void set_argument(std::size_t place, long value) { argument(place) = static_cast<Word>(value); }
  [[nodiscard]] long result() { return static_cast<long>(result_word()); }
  void set_result(long value) { result_word() = static_cast<Word>(value); }

#if defined(__x86_64__)
  [[nodiscard]] long number() const {
    return static_cast<long>(all_.orig_rax);
  }
  // Makes the thread, which is entering a call, enter the call `wanted` instead.
  void set_number(long /*thread*/, long wanted) {
    all_.orig_rax = static_cast<Word>(wanted);
  }
  // Makes the thread, which is leaving a call, make again the call of these registers.
  void rewind() {
    all_.rip -= 2;
    all_.rax = all_.orig_rax;
  }
#else
  [[nodiscard]] long number() const {
    return static_cast<long>(all_.regs[8]);
  }
  static void set_number(long thread, long wanted) {
    int value = static_cast<int>(wanted);
    transfer(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, value);
  }
  void rewind() {
    all_.pc -= 4;
  }
#endif

 private:
  using Word = unsigned long long;

#if defined(__x86_64__)
  Word& argument(std::size_t place) {
    return *std::array{&all_.rdi, &all_.rsi, &all_.rdx, &all_.r10, &all_.r8, &all_.r9}[place];
  }
  Word& result_word() {
    return all_.rax;
  }
#else
  Word& argument(std::size_t place) {
    return all_.regs[place];
  }
  Word& result_word() {
    return all_.regs[0];
  }
#endif

  template <typename T>
  static void transfer(long request, long thread, long kind, T& value) {
    iovec place{&value, sizeof value};
    system_call(SYS_ptrace, request, thread, kind, address_of(&place));
  }

  user_regs_struct all_{};
};

}  // namespace kpack::loader
