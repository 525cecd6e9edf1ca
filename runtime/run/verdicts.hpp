// Decides what the report of one process means for each case that the process was given.
//
// The problem. A process runs a batch of cases, because starting a GPU program is slow. But cases
// in one process are not independent. A crash takes the later cases with it, and with GoogleTest
// also the verdicts of the earlier cases. A failure may poison the GPU's context, so that every
// later case fails or skips. A sanitizer objects only through the exit code, which belongs to no
// case. And a test can print anything, including its framework's markers for a pass.
//
// The approach. An attempt at a case counts only if its process can vouch for the attempt. Every
// other case runs again, in a fresh process:
//
// 1. A pass or a skip needs Evidence::confirmed. A failure is believed on any evidence.
// 2. The first failure in a process counts. After it only passes count, unless the process is known
//    to have used no GPU.
// 3. An early end is charged to the case that was running. If no case can be named, the batch is
//    split until a case can.
// 4. A bad ending that no case explains is a failure of the program as a whole.
//
// A run always ends, because each batch to run again is smaller than the batch before it, or else
// runs without something that got in the way: the stop at a failure, or prefixes in the filter.
// docs/frameworks.md has the full decision table.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/attempt_log.hpp"
#include "run/events.hpp"

namespace kpack {

// A bad ending that no case could be charged with. It fails the program as a whole, unless one of
// the smaller batches that follow ends badly too, and so explains it.
struct UnattributedFailure {
  CaseResult result;
  // A program that does not name its cases as it goes may time out only because the batch was long.
  // The timeout is explained once the smaller batches have run for this many seconds.
  std::optional<double> seconds_to_explain;
};

struct BatchVerdict {
  std::vector<std::pair<const Case*, Attempt>> attempts;
  std::vector<Attempt> program_results;  // Results of the program as a whole.
  std::vector<Cases> run_again;          // Batches, in the order in which to run them.
  std::optional<UnattributedFailure> unattributed;
  bool ended_badly = false;       // A result above, or `unattributed`, reports the bad ending.
  bool cannot_stop = false;       // When asked to stop at a failure, the program settled no case.
  bool needs_full_names = false;  // The program's filters must no longer use prefixes.
};

// Judges the process that ran `request.cases`. `log` tells which cases the run has selected.
BatchVerdict judge_batch(const Request& request, ProcessReport report, const Origin& origin,
                         const AttemptLog& log, const RunPolicy& policy);

// Returns a result whose message is "the program", how it ended, and `when`: " during this test".
CaseResult result_of_early_end(const ProcessReport& report, std::string_view when);
// Whether the program exited with the conventional code for a skip.
bool asks_to_skip(const ProcessReport& report);

}  // namespace kpack
