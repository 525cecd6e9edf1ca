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

// `now` has the results to take together with `result`: those of all hosts, or of one host's
// shards. A test is fixed only if none of them fails, and is newly skipped only if none runs.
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

struct OutcomesByPlace {
  std::map<std::string, OutcomesByTest> by_host;
  OutcomesByTest anywhere;

  void add(const RunResults& run) {
    OutcomesByTest& of_host = by_host[run.host];
    for (const Result& result : run.results) {
      of_host[key_of(result)].add(result);
      anywhere[result.id].add(result);
    }
  }
};

// Whether a bundle that was packed as `part` would have every test of a bundle packed as `other`.
bool covers(const std::string& part, const std::string& other) {
  return part.empty() || part == other;
}

void find_changes(Merged& all, const std::vector<ParsedRun>& baseline) {
  OutcomesByPlace earlier;
  OutcomesByPlace now;
  for (const ParsedRun& run : baseline) earlier.add(run.results);
  for (const RunResults& run : all.runs) now.add(run);
  for (RunResults& run : all.runs) {
    const OutcomesByTest& of_host = earlier.by_host[run.host];
    OutcomesByTest& now_of_host = now.by_host[run.host];
    // A test that lay outside the baseline's part may have been failing all along.
    const bool lacks_only_new_tests = std::ranges::any_of(
        baseline, [&](const ParsedRun& other) { return covers(other.results.part, run.part); });
    for (Result& result : run.results) {
      if (const auto same_host = of_host.find(key_of(result)); same_host != of_host.end()) {
        set_change(result, same_host->second, now_of_host[key_of(result)]);
      } else if (lacks_only_new_tests || earlier.anywhere.contains(result.id)) {
        set_change(result, earlier.anywhere[result.id], now.anywhere[result.id]);
      }
    }
  }
}

// The tests that some runs have results for.
struct Listing {
  std::unordered_set<Texts::Id> tests;
  std::unordered_set<Texts::Id> suites;
  std::set<std::string> parts;

  void add(const RunResults& run) {
    if (!run.results.empty() || run.why_incomplete.empty()) parts.insert(run.part);
    for (const Result& result : run.results) {
      tests.insert(result.id);
      suites.insert(result.suite);
    }
  }

  // Whether these runs would have the tests of `earlier`, had none of those tests been removed.
  [[nodiscard]] bool should_have(const RunResults& earlier) const {
    return std::ranges::any_of(parts, [&](const auto& part) { return covers(part, earlier.part); });
  }

  // A program as a whole has a result only when something goes wrong outside its cases.
  [[nodiscard]] bool lacks(const Result& earlier) const {
    return !tests.contains(earlier.id) && (earlier.name != 0 || !suites.contains(earlier.suite));
  }
};

// A test has vanished if no run has it. It has vanished from one host if that host ran the test's
// suite to the end, unsharded, and has no result for the test. A test that may only lie outside the
// bundle's part has not vanished.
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
    const bool asks_host = of_host.should_have(run);
    const bool asks_all = all.has_every_shard && anywhere.should_have(run);
    for (const Result& result : run.results) {
      const bool left_host =
          asks_host && of_host.suites.contains(result.suite) && of_host.lacks(result);
      if (!left_host && !(asks_all && anywhere.lacks(result))) continue;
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
  const auto is_covered = [&](const ParsedRun& earlier) {
    return std::ranges::any_of(
        all.runs, [&](const RunResults& run) { return covers(run.part, earlier.results.part); });
  };
  if (!std::ranges::all_of(baseline, is_covered)) {
    print_warning(
        "the bundle is another part of the tests than the baseline, so the tests that it lacks do "
        "not count as vanished");
  }
}

}  // namespace kpack
