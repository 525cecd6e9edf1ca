#pragma once

#include <csignal>
#include <span>

#include "stacks/crash_report.hpp"

namespace kpack::loader {

// The longest that a process waits for its stacks to be taken.
constexpr int seconds_for_stacks = 20;

// Has the test's subreaper take the stacks of the process of `thread`, and waits until that is
// done: see stacks/crash_report.hpp. `cause` is the signal that is killing `thread`, or null.
// `known` has the registers that the subreaper cannot read. The caller must have blocked all
// signals.
void report_crash(long thread, const siginfo_t* cause,
                  std::span<const stacks::ThreadRegisters> known);

}  // namespace kpack::loader
