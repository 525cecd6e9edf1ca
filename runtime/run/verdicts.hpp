// Decides what the report of one process means for each case that the process was given.
//
// The problem. The cases of a program often share a process, and are not independent there. One may
// need what an earlier case set up, or may fail if it finds its own files from an earlier run. A
// crash takes the later cases with it. And a sanitizer objects only through the exit code, which
// belongs to no case.
//
// The approach. What a case did in its first process is its result, as it would be in place.
//
// 1. An early end is charged to the case that was running, and to no other. If no case was running,
//    or none can be named, the program fails as a whole.
// 2. After an early end, the cases that are known not to have begun run in a new process. A case
//    that may have begun, or that the same fault would stop again, is reported as not run.
// 3. A bad exit status that no case explains fails the program as a whole.
// 4. A process that stands for one case, as under ctest, charges all of the above to that case.
//
// A case runs a second time, apart from retries, for two reasons. AttemptLog sees to it that the
// second attempt never makes the result worse.
//
// - The case did not pass after another had failed on a GPU, whose context may have been poisoned.
// - A retry could turn the run green, and the failure hid what a sanitizer had to say of the case.
//
// A run always ends, because each batch to run again is smaller than the batch before it, or else
// runs without patterns in its filter. docs/frameworks.md describes these rules for users.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/attempt_log.hpp"
#include "run/events.hpp"

namespace kpack {

struct BatchVerdict {
  std::vector<std::pair<const Case*, Attempt>> attempts;
  std::vector<Attempt> program_results;  // Results of the program as a whole.
  std::vector<Cases> yet_to_run;         // Batches of cases that have not begun.
  Cases to_confirm;                      // They passed or skipped, but the exit code was hidden.
  Cases suspects;                        // They failed or skipped after a failure on a GPU.
  bool needs_full_names = false;         // The program's filters must no longer use patterns.
};

// Judges the process that ran `request.cases`. `log` tells which cases the run has selected.
BatchVerdict judge_batch(const Request& request, ProcessReport report, const Origin& origin,
                         const AttemptLog& log, const RunPolicy& policy);

// Returns a result whose message is "the program", how it ended, and `when`: " during this test".
CaseResult result_of_early_end(const ProcessReport& report, std::string_view when);
// Whether the program exited with the conventional code for a skip.
bool asks_to_skip(const ProcessReport& report);

}  // namespace kpack
