#include "process/process_init.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/exit_codes.hpp"
#include "base/fd.hpp"

namespace kpack {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t native_audit_arch = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t native_audit_arch = AUDIT_ARCH_AARCH64;
#endif

// Returns whether a seccomp filter refuses the system call `call`. If the call reaches the kernel,
// these invalid arguments give EINVAL, EBADF or EFAULT instead of EPERM.
bool is_refused(long call) {
  return syscall(call, -1L, 0L, 0L, 0L, 0L) < 0 && errno == EPERM;
}

// Installs handlers that exit on SIGTERM and similar signals, if this process has PID 1. Linux does
// not deliver a signal to PID 1 unless the process handles it.
void obey_signals_as_init() {
  if (getpid() != 1) return;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    const auto earlier =
        std::signal(signal, [](int number) { _exit(exit_code::signal_base + number); });
    if (earlier == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

// Makes a write past `ulimit -f` fail with an error, rather than kill the process with SIGXFSZ.
// Child programs still get the signal's original disposition.
void outlive_the_file_size_limit() {
  if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

// Docker before 20.10.10 returns EPERM for system calls that it does not know. glibc falls back to
// older calls only on ENOSYS, so from glibc 2.34 on, threads and posix_spawn fail there. This
// function makes such calls return ENOSYS, in this process and its children. No call that was
// refused becomes allowed.
//
// When two filters both return an errno, the filter that was added later wins: see seccomp(2).
void make_refused_calls_unknown() {
  if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER || !is_refused(SYS_clone3)) return;
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                 {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, native_audit_arch},
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                 BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const int call : {SYS_clone3, SYS_faccessat2, SYS_statx, SYS_close_range}) {
    if (!is_refused(call)) continue;
    steps.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, static_cast<std::uint32_t>(call)});
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) return;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);  // Adding a filter needs this, or CAP_SYS_ADMIN.
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

}  // namespace

void init_process() {
  fill_standard_streams();
  obey_signals_as_init();
  outlive_the_file_size_limit();
  make_refused_calls_unknown();
}

}  // namespace kpack
