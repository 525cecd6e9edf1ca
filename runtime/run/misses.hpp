// The runner's side of base/miss.hpp: reads what the tests have missed, and fails them for it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/miss.hpp"
#include "frameworks/framework.hpp"

namespace kpack {

struct Miss {
  MissKind kind = MissKind::opened;
  std::string path;
  pid_t child = 0;          // The runner's child that the miss came from, or 0 if that is unknown.
  bool is_awaited = false;  // The process stands still until `link` is removed.
  std::string link;
};

// Returns the misses that have been reported in `folder`.
std::vector<Miss> read_misses(const std::string& folder);

// Says what a miss was, as in "opened a.txt, which was left out because...", and what to do.
using ExplainMiss = std::function<Diagnostic(const Miss&)>;

// The misses of one test process.
class MissLog {
 public:
  // `running` is the case that was running, or "" if that is unknown.
  void add(const Miss& miss, const std::string& running, const ExplainMiss& explain);
  // Fails each case in `report` that had a miss, or may have had one.
  void apply(const std::string& suite, const Request& request, ProcessReport& report) const;

 private:
  std::map<std::string, std::vector<Diagnostic>> by_case_;
  bool could_not_start_ = false;
};

}  // namespace kpack
