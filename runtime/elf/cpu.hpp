// The CPUs that a bundle can target. This header holds only constants, because the parts of the
// loader include it too.
#pragma once

#include <elf.h>

#include <array>

namespace kpack {

struct Cpu {
  const char* name;     // The name in a manifest and in messages.
  const char* uname;    // The output of `uname -m`. Also $PLATFORM, and the end of a wheel's tag.
  const char* triplet;  // Debian's folder for its libraries.
  const char* loader;   // The path of ld.so, as the ABI fixes it.
  unsigned elf_machine;
  unsigned ld_cache_flags;  // From glibc's sysdeps/generic/ldconfig.h.
};

inline constexpr Cpu x86_64{"x86-64",  "x86_64", "x86_64-linux-gnu", "/lib64/ld-linux-x86-64.so.2",
                            EM_X86_64, 0x0303};
inline constexpr Cpu aarch64{
    "aarch64", "aarch64", "aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1", EM_AARCH64, 0x0a03};

// own_cpu is the CPU that this code is built for, and other_cpu needs a cross compiler.
#if defined(__x86_64__)
inline constexpr const Cpu& own_cpu = x86_64;
inline constexpr const Cpu& other_cpu = aarch64;
#elif defined(__aarch64__)
inline constexpr const Cpu& own_cpu = aarch64;
inline constexpr const Cpu& other_cpu = x86_64;
#else
#error "kpack is written for x86-64 and aarch64"
#endif

inline constexpr std::array known_cpus{&own_cpu, &other_cpu};

}  // namespace kpack
