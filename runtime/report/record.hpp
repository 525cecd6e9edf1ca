// All that the reports at the end of a run are made from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/devices.hpp"
#include "host/host.hpp"
#include "run/events.hpp"
#include "run/selection.hpp"

namespace kpack {

struct RunFacts {
  std::string command;  // How the user started us.
  Strings arguments;
  Strings repeat_flags;  // Those that a command must have to run a test in the same way.
  std::string bundle_id;
  std::string kpack_version;
  std::string project;
  std::string version;
  Host host;
  Shard shard;
  unsigned shuffle_seed = 0;
  std::string selection;  // Its digest.
};

// What the check before a run found.
struct GpuUse {
  Gpus gpus;
  bool any_used = false;
  bool chosen = false;     // Which devices a process saw was our doing.
  Strings suites_without;  // They need a GPU, and were allowed to run without one.
  std::string why_without;
  Strings warnings;
};

// The first failure that counted, or else the last attempt.
const Attempt* telling_attempt(const CaseFinished& test);
DeviceList devices_of(const CaseFinished& test);

struct SuiteRecord {
  SuiteFinished summary;
  std::vector<CaseFinished> cases;  // Once it has finished, in the order of its list.
};

struct Record {
  explicit Record(RunFacts run_facts);
  void add(Event event);
  // For a shell.
  [[nodiscard]] std::string repeat_command(const CaseFinished& test) const;

  RunFacts facts;
  std::string started;  // In UTC, as 2026-01-31T23:59:59.
  GpuUse gpu;
  std::map<std::pair<std::string, std::string>, SuiteRecord> suites;  // By id and copy.
  std::map<std::size_t, std::string> logs;                            // Paths, by process.
  Strings warnings;
  RunFinished end;
};

}  // namespace kpack
