// Compares the merged runs with an earlier report.
//
// A result is compared with the baseline's result for the same test, host and device. If there is
// none, as when shards move or hosts change names, it is compared with the test's results anywhere.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "lab/merge/merge.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr float slower_by_factor = 1.5;
constexpr float slower_by_seconds = 0.5;

// Any number of results of one test.
struct Outcomes {
  bool failed = false;
  float seconds = -1;  // The duration of the slowest pass, or -1 if the test never passed.

  void add(const Result& result) {
    failed |= is_failure(result.outcome);
    if (result.outcome == Outcome::passed) seconds = std::max(seconds, result.seconds);
  }
  [[nodiscard]] bool ran() const { return failed || seconds >= 0; }
};

using OutcomesByTest = std::unordered_map<std::uint64_t, Outcomes>;

std::uint64_t key_of(const Result& result) {
  return std::uint64_t{result.copy} << 32U | result.id;
}

// `now` has the results to take together with `result`. A test that is compared with other hosts is
// fixed only if it fails nowhere, and is newly skipped only if it runs nowhere.
void set_change(Result& result, const Outcomes& earlier, const Outcomes& now) {
  if (is_failure(result.outcome) && !earlier.failed) result.change = Change::newly_fails;
  if (result.outcome == Outcome::skipped && earlier.ran() && !now.ran())
    result.change = Change::newly_skips;
  if (result.outcome != Outcome::passed) return;
  if (earlier.failed && !now.failed) {
    result.change = Change::fixed;
  } else if (earlier.seconds >= 0 &&
             result.seconds >= std::max(earlier.seconds * slower_by_factor,
                                        earlier.seconds + slower_by_seconds)) {
    result.change = Change::slower;
    result.seconds_before = earlier.seconds;
  }
}

void find_changes(Merged& all, const std::vector<ParsedRun>& baseline) {
  std::map<std::string, OutcomesByTest> by_host;
  OutcomesByTest anywhere;
  for (const ParsedRun& run : baseline) {
    OutcomesByTest& of_host = by_host[run.results.host];
    for (const Result& result : run.results.results) {
      of_host[key_of(result)].add(result);
      anywhere[result.id].add(result);
    }
  }
  OutcomesByTest now;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) now[result.id].add(result);
  }
  for (RunResults& run : all.runs) {
    const OutcomesByTest& of_host = by_host[run.host];
    for (Result& result : run.results) {
      if (const auto same_host = of_host.find(key_of(result)); same_host != of_host.end()) {
        set_change(result, same_host->second, {});
      } else {
        set_change(result, anywhere[result.id], now[result.id]);
      }
    }
  }
}

// The tests that some runs have results for.
struct Listing {
  std::unordered_set<Texts::Id> tests;
  std::unordered_set<Texts::Id> suites;

  void add(const RunResults& run) {
    for (const Result& result : run.results) {
      tests.insert(result.id);
      suites.insert(result.suite);
    }
  }

  // A program as a whole has a result only when something goes wrong outside its cases.
  [[nodiscard]] bool lacks(const Result& earlier) const {
    return !tests.contains(earlier.id) && (earlier.name != 0 || !suites.contains(earlier.suite));
  }
};

// A test has vanished if no run has it. It has vanished from one host if that host ran the test's
// suite to the end, unsharded, and has no result for the test.
std::vector<VanishedTest> find_vanished(const Merged& all, const std::vector<ParsedRun>& baseline) {
  Listing anywhere;
  std::map<std::string, Listing> by_host;
  std::set<std::string> partial_hosts;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunResults& run = all.runs[i];
    anywhere.add(run);
    by_host[run.host].add(run);
    if (all.metadata[i].shards > 1 || !run.why_incomplete.empty()) partial_hosts.insert(run.host);
  }
  for (const auto& host : partial_hosts) by_host.erase(host);

  std::vector<VanishedTest> vanished;
  std::unordered_map<Texts::Id, std::size_t> places;
  for (const auto& [run, metadata] : baseline) {
    const Listing& of_host = by_host[run.host];
    for (const Result& result : run.results) {
      const bool left_host = of_host.suites.contains(result.suite) && of_host.lacks(result);
      if (!left_host && !(all.has_every_shard && anywhere.lacks(result))) continue;
      const auto [entry, is_new] = places.emplace(result.id, vanished.size());
      if (is_new) vanished.push_back({result.id});
      Strings& hosts = vanished[entry->second].hosts;
      if (!contains(hosts, run.host)) hosts.push_back(run.host);
    }
  }
  return vanished;
}

}  // namespace

void compare_with_baseline(Merged& all, const std::vector<ParsedRun>& baseline) {
  all.has_baseline = true;
  find_changes(all, baseline);
  all.vanished = find_vanished(all, baseline);
  if (!all.has_every_shard)
    print_warning("some results are missing, so not every test that vanished can be named");
}

}  // namespace kpack
