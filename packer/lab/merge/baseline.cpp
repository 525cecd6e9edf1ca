// A result is compared with the same test's on the same host and device. Where there is none, as
// with shards or hosts whose names change, it is compared with the worst of that test's results.
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "lab/merge/merge.hpp"

namespace kpack {
namespace {

constexpr float slower_by_factor = 1.5;
constexpr float slower_by_seconds = 0.5;

struct Past {
  bool failed = false;
  float seconds = -1;  // Of the slowest pass, if there was one.

  void add(const Result& result) {
    failed |= is_failure(result.outcome);
    if (result.outcome == Outcome::passed) seconds = std::max(seconds, result.seconds);
  }
};

using Pasts = std::unordered_map<std::uint64_t, Past>;

std::uint64_t key_of(const Result& result) {
  return std::uint64_t{result.copy} << 32U | result.id;
}

void mark(Result& result, const Past& past, bool may_be_fixed) {
  if (is_failure(result.outcome) && !past.failed) result.change = Change::newly_fails;
  if (result.outcome != Outcome::passed) return;
  if (past.failed && may_be_fixed) {
    result.change = Change::fixed;
  } else if (past.seconds >= 0 && result.seconds >= std::max(past.seconds * slower_by_factor,
                                                             past.seconds + slower_by_seconds)) {
    result.change = Change::slower;
    result.seconds_before = past.seconds;
  }
}

}  // namespace

void compare(Merged& all, const std::vector<ReadRun>& baseline) {
  all.has_baseline = true;
  std::map<std::string, Pasts> by_host;
  Pasts anywhere;
  for (const ReadRun& run : baseline) {
    Pasts& of_host = by_host[run.results.host];
    for (const Result& result : run.results.results) {
      of_host[key_of(result)].add(result);
      anywhere[result.id].add(result);
    }
  }
  std::unordered_set<Texts::Id> failing;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (is_failure(result.outcome)) failing.insert(result.id);
    }
  }
  for (RunResults& run : all.runs) {
    const Pasts& of_host = by_host[run.host];
    for (Result& result : run.results) {
      const auto own = of_host.find(key_of(result));
      const bool is_own = own != of_host.end();
      mark(result, is_own ? own->second : anywhere[result.id],
           is_own || !failing.contains(result.id));
    }
  }
}

}  // namespace kpack
