// The redirector's handler for SIGSEGV and the other signals of a crash. The handler has the test's
// subreaper take the stacks, and then lets the signal kill the process as it would have in place.
//
// The handler stands in for SIG_DFL. A program that asks for a signal's action is told SIG_DFL, and
// a program that sets SIG_DFL gets the handler. So a framework or a sanitizer installs its own
// handler as usual, and a framework that restores the earlier action and raises the signal again
// arrives here.
#include "loader/crash_handler.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

#include "loader/interpose.hpp"
#include "loader/report_crash.hpp"
#include "loader/signal_stack.hpp"

// No sanitizer replaces this second name of sigaction.
extern "C" int libc_sigaction(int, const struct sigaction*, struct sigaction*) asm("__sigaction");

namespace kpack::loader {
namespace {

using Action = struct sigaction;

constinit bool handles_crashes;
// The id of a process in which a thread has crashed. A child of vfork shares this variable with its
// parent, so a flag would not do.
constinit std::atomic<long> dying_process;

constinit NextFunction next_sigaction("sigaction");
constinit NextFunction next_signal("signal");
constinit NextFunction next_exit("_exit");

[[gnu::destructor]] void yield_at_exit() {
  yield_to_crash();
}

void on_crash(int signal, siginfo_t* cause, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const long process = system_call(SYS_getpid);
  const long thread = system_call(SYS_gettid);
  if (process == 1) {
    // The first process of a PID namespace survives a signal that it sends to itself.
  } else if (dying_process.exchange(process) == process) {
    yield_to_crash();
  } else {
    const stacks::ThreadRegisters registers = stacks::registers_of(thread, interrupted.uc_mcontext);
    report_crash(thread, cause, {&registers, 1});
  }
  // The signal stays blocked until this handler returns and Linux restores the registers. So a core
  // file shows the instruction that crashed, with the original cause.
  const Action by_default{};
  libc_sigaction(signal, &by_default, nullptr);
  sigdelset(&interrupted.uc_sigmask, signal);
  if (system_call(SYS_rt_tgsigqueueinfo, process, thread, signal, address_of(cause)) != 0)
    system_call(SYS_tgkill, process, thread, signal);
}

// Installs the handler for `signal`, if the signal now has its default action.
void stand_in_for_default(int signal) {
  if (!handles_crashes || !stacks::is_crash_signal(signal)) return;
  Action action{};
  if (libc_sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  __builtin_memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  libc_sigaction(signal, &action, nullptr);
}

// With --exec there is no subreaper, and so no handler.
[[gnu::constructor]] void install_handlers() {
  // A signal handler or a child of vfork may call these, and dlsym is not safe there.
  for (NextFunction* function : {&next_sigaction, &next_signal, &next_exit}) function->find();
  handles_crashes = is_in_run() && run_table()->head->runner_polls;
  if (!handles_crashes) return;
  provide_signal_stacks();
  for (const int signal : stacks::crash_signals) stand_in_for_default(signal);
}

// Implements signal() and its relatives, which return the earlier handler.
void* set_handler(NextFunction& next, int signal, void* handler) {
  void* earlier = next.call<void*>(signal, handler);
  if (handler == nullptr) stand_in_for_default(signal);
  return earlier == reinterpret_cast<void*>(on_crash) ? nullptr : earlier;
}

[[noreturn]] void exit_at_once(int code) {
  yield_to_crash();
  next_exit.call(code);
  exit_with(code);
}

}  // namespace

void yield_to_crash() {
  if (dying_process == 0 || dying_process != system_call(SYS_getpid)) return;
  const timespec second{1, 0};
  for (int waited = 0; waited < 2 * seconds_for_stacks; ++waited)
    system_call(SYS_nanosleep, address_of(&second));
}

KPACK_EXPORT(int, sigaction, (int signal, const Action* wanted, Action* earlier)) {
  const int result = next_sigaction.call<int>(signal, wanted, earlier);
  if (result != 0) return result;
  if (earlier != nullptr && earlier->sa_sigaction == on_crash) *earlier = {};
  if (wanted != nullptr) stand_in_for_default(signal);
  return 0;
}

KPACK_EXPORT(void*, signal, (int signal, void* handler)) {
  return set_handler(next_signal, signal, handler);
}

#define SET_HANDLER(name) \
  KPACK_WRAP(void*, name, nullptr, (int signal, void* handler), set_handler(next, signal, handler))
SET_HANDLER(bsd_signal)
SET_HANDLER(ssignal)
SET_HANDLER(sigset)
SET_HANDLER(sysv_signal)
SET_HANDLER(__sysv_signal)  // Strict ISO C turns signal() into this function.

KPACK_EXPORT(void, _exit, (int code)) {
  exit_at_once(code);
}
KPACK_WRAP(void, quick_exit, "GLIBC_2.24", (int code), (yield_to_crash(), void(next.call(code))))
KPACK_EXPORT(void, _Exit, (int code)) {
  exit_at_once(code);
}

}  // namespace kpack::loader
