#pragma once

#include <string>
#include <vector>

#include "process/spawn.hpp"
#include "run/events.hpp"
#include "run/misses.hpp"
#include "run/policy.hpp"
#include "run/scheduler.hpp"

namespace kpack {

// Limits in seconds. 0 means no limit.
struct TimeLimits {
  double each_case = 1500;  // Also for each stretch outside a case, such as a global set-up.
  double listing = 120;
  double run = 0;
};

struct RunSetting {
  // Returns a suite's command, without what its adapter adds. Throws if the suite cannot start.
  std::function<Command(std::size_t suite, bool only_to_list)> command_for;
  std::string scratch_folder;
  bool has_wrapper = false;
  const Relocator* paths_back = nullptr;
  TimeLimits limits;
  Estimate estimate;
  Approve approve;
  const Gpus* gpus = nullptr;  // If given, a process sees only the devices that it is lent.
  std::string misses_folder;
  ExplainMiss explain_miss;
};

// Runs the scheduler's jobs as real processes. The last event is RunFinished, which is also
// returned.
RunFinished run_suites(const std::vector<SuiteOutline>& suites, const RunSetting& setting,
                       Selection selection, const RunPolicy& policy, const EventSink& sink);

}  // namespace kpack
