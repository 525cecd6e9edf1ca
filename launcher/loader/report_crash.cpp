#include "loader/report_crash.hpp"

#include <array>
#include <ctime>

#include "loader/misses.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"

namespace kpack::loader {
namespace {

// Returns 0 if there is none. In a PID namespace that the test has made, the runner's id may belong
// to another process, so the name is checked too.
long find_subreaper() {
  const long ancestor = ancestor_below(run_table()->head->runner);
  std::array<char, 40> name{};
  const bool is_subreaper = read_process_file(ancestor, "comm", name) &&
                            std::string_view(name.data()).starts_with(stacks::subreaper_name);
  return is_subreaper ? ancestor : 0;
}

bool has_fault_address(const siginfo_t& cause) {
  return (cause.si_signo == SIGSEGV || cause.si_signo == SIGBUS) && cause.si_code > 0 &&
         cause.si_code != SI_KERNEL;
}

}  // namespace

void report_crash(long thread, const siginfo_t* cause,
                  std::span<const stacks::ThreadRegisters> known) {
  const long subreaper = find_subreaper();
  if (subreaper == 0) return;
  stacks::CrashReport report{.threads = reinterpret_cast<std::uintptr_t>(known.data()),
                             .thread_count = known.size()};
  if (cause != nullptr && has_fault_address(*cause)) {
    report.has_fault_address = true;
    report.fault_address = reinterpret_cast<std::uintptr_t>(cause->si_addr);
  }
  siginfo_t message{};
  message.si_signo = stacks::report_signal;
  message.si_code = SI_QUEUE;
  message.si_pid =
      stacks::pack_cause(static_cast<int>(thread), cause != nullptr ? cause->si_signo : 0);
  message.si_errno = static_cast<int>(system_call(SYS_getpid));
  message.si_ptr = &report;
  if (system_call(SYS_rt_sigqueueinfo, subreaper, stacks::report_signal, address_of(&message)) != 0)
    return;

  const unsigned long answer = 1UL << (stacks::report_signal - 1U);
  const timespec second{1, 0};
  for (int waited = 0; waited < seconds_for_stacks; ++waited) {
    if (system_call(SYS_rt_sigtimedwait, address_of(&answer), 0, address_of(&second),
                    sizeof answer) > 0)
      return;
  }
}

}  // namespace kpack::loader
