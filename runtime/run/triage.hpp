// What the findings of one process mean for the cases that it was given.
//
// The first failure in a process counts, and nothing but a pass after it does, since the failure
// may have poisoned the GPU's context. An early end is blamed on the case that was running. Where
// none can be named, the batch is split until one can.
//
// Each case ends up with an attempt that counts, or in one of the batches to run again. Those are
// always smaller than this one was, or else must run without a stop or a prefix, and so a run comes
// to an end.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/attempt_log.hpp"
#include "run/events.hpp"

namespace kpack {

// A bad end for which no case was blamed. It stands, unless the batches that follow explain it.
struct UnattributedFailure {
  CaseResult result;
  // A program that names no cases as it goes may only have been slow, which this much time shows.
  std::optional<double> seconds_to_explain;
};

struct Triage {
  std::vector<std::pair<const Case*, Attempt>> attempts;
  std::vector<Attempt> own;  // Of the program as a whole.
  std::vector<Cases> again;  // In order.
  std::optional<UnattributedFailure> mystery;
  bool ended_badly = false;  // If so, some result or the mystery says so.
  bool cannot_stop = false;  // Asking it to stop at a failure got it nowhere.
  bool needs_names = false;  // Its filters must not use prefixes.
};

// Under --isolate, what goes wrong after the one case has finished is that case's fault.
Triage triage(const Request& request, ProcessReport findings, const Origin& origin,
              const AttemptLog& ledger, const RunPolicy& policy);

}  // namespace kpack
