// With registers.hpp, the only code in the loader that depends on the CPU.
//
//   system_call()           Returns the call's result, or minus the errno if it failed.
//   jump()                  Starts ld.so as the kernel would have, with no function to run at exit.
//   KPACK_START(function)   Defines _start, which passes the kernel's stack to the function.
//   own_machine             The e_machine of programs for this CPU.
//   KPACK_LOADER            The standard path of ld.so, as in Cpu::loader, as a string literal.
#pragma once

#include <elf.h>

namespace kpack::loader {

#if defined(__x86_64__)

constexpr unsigned own_machine = EM_X86_64;

inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0,
                        long f = 0) {
  long result = 0;
  asm volatile("mov %5, %%r10; mov %6, %%r8; mov %7, %%r9; syscall"
               : "=a"(result)
               : "0"(number), "D"(a), "S"(b), "d"(c), "g"(d), "g"(e), "g"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return result;
}

[[noreturn]] inline void jump(const void* entry, void* stack) {
  asm volatile("mov %0, %%rsp; xor %%ebp, %%ebp; xor %%edx, %%edx; jmp *%1"
               :
               : "D"(stack), "a"(entry)
               : "memory");
  __builtin_unreachable();
}

#define KPACK_CALL_WITH_STACK "mov %rsp, %rdi; and $-16, %rsp; call "
#define KPACK_LOADER "/lib64/ld-linux-x86-64.so.2"

#elif defined(__aarch64__)

constexpr unsigned own_machine = EM_AARCH64;

inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0,
                        long f = 0) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  return x0;
}

[[noreturn]] inline void jump(const void* entry, void* stack) {
  register const void* x16 asm("x16") = entry;
  asm volatile("mov sp, %0; mov x0, 0; mov x29, 0; mov x30, 0; br %1"
               :
               : "r"(stack), "r"(x16)
               : "memory");
  __builtin_unreachable();
}

// ld.so enters the GPU probe by an indirect branch. "hint 34" is the landing pad that branch target
// identification (BTI) demands there.
#define KPACK_CALL_WITH_STACK "hint 34; mov x29, 0; mov x0, sp; bl "
#define KPACK_LOADER "/lib/ld-linux-aarch64.so.1"

#else
#error "kpack is written for x86-64 and aarch64"
#endif

}  // namespace kpack::loader

#define KPACK_START(function) \
  asm(".text; .balign 4; .globl _start; .hidden _start; _start: " KPACK_CALL_WITH_STACK #function)
