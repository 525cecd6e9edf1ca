#pragma once

#include <string>
#include <vector>

#include "process/spawn.hpp"
#include "run/events.hpp"
#include "run/policy.hpp"
#include "run/scheduler.hpp"

namespace kpack {

// In seconds, and 0 for none.
struct TimeLimits {
  double each_case = 1500;  // And each stretch outside a case, such as a global set-up.
  double listing = 120;
  double run = 0;
};

struct RunSetting {
  // All but what the suite's framework adds. If it throws, the suite could not be started.
  std::function<Command(std::size_t suite, bool only_to_list)> command_for;
  std::string scratch_folder;
  bool has_wrapper = false;
  const Relocator* paths_back = nullptr;
  TimeLimits limits;
  Estimate estimate;
  Approve approve;
  const Gpus* gpus = nullptr;  // If given, a process sees only the devices that it is lent.
};

// Joins the scheduler to real processes. The last event is RunFinished, which is also returned.
RunFinished run_suites(const std::vector<SuiteOutline>& suites, const RunSetting& setting,
                       Selection selection, const RunPolicy& policy, const EventSink& sink);

}  // namespace kpack
