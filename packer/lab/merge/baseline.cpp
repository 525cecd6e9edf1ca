// --baseline. A result is compared with the baseline's result for the same test, host and device.
// If the baseline has no such result, as when shards move or hosts change names, the comparison is
// with the test's worst result on any host.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "lab/merge/merge.hpp"

namespace kpack {
namespace {

constexpr float slower_by_factor = 1.5;
constexpr float slower_by_seconds = 0.5;

struct EarlierResult {
  bool failed = false;
  float seconds = -1;  // The duration of the slowest pass, or -1 if the test never passed.

  void add(const Result& result) {
    failed |= is_failure(result.outcome);
    if (result.outcome == Outcome::passed) seconds = std::max(seconds, result.seconds);
  }
};

using EarlierResults = std::unordered_map<std::uint64_t, EarlierResult>;

std::uint64_t key_of(const Result& result) {
  return std::uint64_t{result.copy} << 32U | result.id;
}

void set_change(Result& result, const EarlierResult& earlier, bool may_be_fixed) {
  if (is_failure(result.outcome) && !earlier.failed) result.change = Change::newly_fails;
  if (result.outcome != Outcome::passed) return;
  if (earlier.failed && may_be_fixed) {
    result.change = Change::fixed;
  } else if (earlier.seconds >= 0 &&
             result.seconds >= std::max(earlier.seconds * slower_by_factor,
                                        earlier.seconds + slower_by_seconds)) {
    result.change = Change::slower;
    result.seconds_before = earlier.seconds;
  }
}

}  // namespace

void compare_with_baseline(Merged& all, const std::vector<ParsedRun>& baseline) {
  all.has_baseline = true;
  std::map<std::string, EarlierResults> by_host;
  EarlierResults anywhere;
  for (const ParsedRun& run : baseline) {
    EarlierResults& of_host = by_host[run.results.host];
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
    const EarlierResults& of_host = by_host[run.host];
    for (Result& result : run.results) {
      const auto same_host = of_host.find(key_of(result));
      const bool has_same_host = same_host != of_host.end();
      set_change(result, has_same_host ? same_host->second : anywhere[result.id],
                 has_same_host || !failing.contains(result.id));
    }
  }
}

}  // namespace kpack
