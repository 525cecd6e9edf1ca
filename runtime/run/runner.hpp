#pragma once

#include <string>
#include <vector>

#include "base/spawn.hpp"
#include "frameworks/framework.hpp"
#include "run/events.hpp"
#include "run/scheduler.hpp"
#include "run/selection.hpp"

namespace kpack {

struct RunnableSuite {
  std::string id;
  const Framework* framework = nullptr;
  std::string program;  // It starts in its own folder.
};

struct RunSetting {
  Environment environment;
  std::string scratch_folder;
};

// Joins the scheduler to real processes. The last event is RunFinished, which is also returned.
RunFinished run_suites(const std::vector<RunnableSuite>& suites, const RunSetting& setting,
                       Selection selection, RunPolicy policy, const EventSink& sink);

}  // namespace kpack
