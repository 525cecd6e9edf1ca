// The record of a run, from which the summary and the report files are made.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpu/devices.hpp"
#include "host/host.hpp"
#include "host/host_facts.hpp"
#include "run/events.hpp"
#include "run/selection.hpp"

namespace kpack {

struct RunFacts {
  std::string command;  // The bundle's path, as the user typed it.
  Strings arguments;
  Strings repeat_flags;  // The flags that a command needs to run a test again in the same way.
  std::string bundle_id;
  std::string kpack_version;
  std::string project;
  std::string version;
  Host host;
  Shard shard;
  unsigned shuffle_seed = 0;
  std::string selection;  // A digest of the options that select tests.
  Strings libc;           // Which glibc the programs run on, and why.
  HostFacts host_facts;   // Gathered only for a report that shows them.
  std::string part;       // See Manifest::part.
};

// The GPUs that were found before the run, and how the run uses them.
struct GpuUse {
  Gpus gpus;
  bool any_used = false;
  bool chosen = false;     // Whether kpack restricted the devices that a process could see.
  Strings suites_without;  // Suites that need a GPU, but were allowed to run without one.
  std::string why_without;
  Strings warnings;
};

// Returns the attempt of `test` that reports should show: of those that count, the first failure or
// else the last. Returns null if there was no attempt.
const Attempt* attempt_to_show(const CaseFinished& test);
DeviceList devices_of(const CaseFinished& test);
// Returns the result whose message, output and details are worth reading: for a flaky test that of
// its failed attempt, and otherwise the test's own.
const CaseResult& result_to_show(const CaseFinished& test);
// Returns the kept files of all the attempts of `test`, each once.
Strings files_of(const CaseFinished& test);
// Returns a line such as "kept 2 files (1.2 MB) in out".
std::string describe_kept(const KeptFiles& kept);

// Returns the line that says that a bundle is only a part of the tests. See Manifest::part.
std::string describe_part(const std::string& part);

// Returns the line that names the `suites` of Record::never_opened_gpu().
std::string describe_unused_gpus(const Strings& suites);

// Returns `id` followed by any `copy`, as in "suite::Case [GPU 1]" under --each-gpu.
std::string with_copy(const std::string& id, const std::string& copy);

struct SuiteRecord {
  SuiteFinished summary;
  std::vector<CaseFinished> cases;  // In listing order, once the suite has finished.
};

struct Record {
  explicit Record(RunFacts run_facts);
  void add(Event event);
  // Returns a shell command that runs `test` again.
  [[nodiscard]] std::string repeat_command(const CaseFinished& test) const;
  // Returns the path of the log of the process that made `attempt`, or "". `attempt` may be null.
  [[nodiscard]] std::string log_of(const Attempt* attempt) const;
  // Returns the suites that should have opened a GPU and did not, each with its copy.
  [[nodiscard]] Strings never_opened_gpu() const;

  RunFacts facts;
  std::string started;  // In UTC, as 2026-01-31T23:59:59.
  GpuUse gpu;
  std::map<std::pair<std::string, std::string>, SuiteRecord> suites;  // By suite id and copy.
  std::map<std::size_t, std::string> logs;                            // Log paths, by process.
  Strings warnings;
  std::map<std::string, std::set<std::string>> test_warnings;  // Each text, and the tests' ids.
  Strings summaries;                                           // Such as a table of coverage.
  RunFinished end;
};

}  // namespace kpack
