#include "run/shards.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <utility>

#include "base/digest.hpp"
#include "base/format.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

// Whole numbers add up alike on every host.
using Microseconds = std::uint64_t;

Microseconds to_microseconds(double seconds) {
  constexpr double least = 1e-4;  // Even a skip costs something, and many skips should spread out.
  constexpr double most = 1e7;
  return static_cast<Microseconds>(std::llround(std::clamp(seconds, least, most) * 1e6));
}

// Tests that must go to one shard.
struct Unit {
  Microseconds time = 0;
  std::set<std::string> fixtures;
};

bool goes_whole(const SuiteOutline& suite) {
  return !suite.setup().ordering.group.empty() || !suite.framework->has_cases;
}

// Names the unit of a test. A case of an earlier report has the same key as when it is listed.
std::string key_of(const SuiteOutline& suite, const Case& test) {
  const std::string& group = suite.setup().ordering.group;
  if (goes_whole(suite)) return "suite " + (group.empty() ? suite.id : group);
  return test.group.empty() ? "case " + printable(suite.id_of(test))
                            : "group " + printable(test.group);
}

// The times of an earlier report, with a guess for the tests that are new.
class TimeTable {
 public:
  explicit TimeTable(const std::vector<EarlierTime>& times) {
    std::vector<double> all;
    for (const EarlierTime& time : times) {
      by_id_.emplace(time.id, time.seconds);
      if (!time.name.empty()) by_suite_[time.suite].push_back(&time);
      all.push_back(time.seconds);
    }
    std::ranges::sort(all);
    if (!all.empty()) median_ = all[all.size() / 2];
  }

  // The cases that `suite` listed then.
  [[nodiscard]] std::vector<Case> cases_of(const SuiteOutline& suite) const {
    std::vector<Case> cases;
    const auto found = by_suite_.find(printable(suite.id));
    if (found == by_suite_.end()) return cases;
    for (const EarlierTime* time : found->second)
      cases.push_back({.name = time->name, .id = time->id, .group = time->group});
    return cases;
  }

  Microseconds time_of(const std::string& id) {
    const auto found = by_id_.find(printable(id));
    was_of_use_ |= found != by_id_.end();
    return to_microseconds(found != by_id_.end() ? found->second : median_);
  }

  [[nodiscard]] bool was_of_use() const { return was_of_use_; }

 private:
  std::unordered_map<std::string, double> by_id_;
  std::map<std::string, std::vector<const EarlierTime*>> by_suite_;
  double median_ = 1;
  bool was_of_use_ = false;
};

// The work that each shard has been given so far.
class Loads {
 public:
  Loads(std::size_t shards, std::map<std::string, Microseconds> fixture_times)
      : fixture_times_(std::move(fixture_times)), fixtures_(shards) {
    for (std::size_t shard = 0; shard < shards; ++shard) loads_.emplace(0, shard);
  }

  // What `unit` adds to a shard that already runs the fixtures `present`.
  [[nodiscard]] Microseconds cost_of(const Unit& unit,
                                     const std::set<std::string>& present = {}) const {
    Microseconds cost = unit.time;
    for (const auto& id : unit.fixtures) cost += present.contains(id) ? 0 : fixture_times_.at(id);
    return cost;
  }

  // Gives `unit` to the shard that would then end soonest, and returns that shard.
  std::size_t place(const Unit& unit) {
    auto best = loads_.begin();
    Microseconds best_end = std::numeric_limits<Microseconds>::max();
    for (auto each = best; each != loads_.end() && each->first + unit.time < best_end; ++each) {
      const Microseconds end = each->first + cost_of(unit, fixtures_[each->second]);
      if (end >= best_end) continue;
      best = each;
      best_end = end;
    }
    const std::size_t shard = best->second;
    loads_.erase(best);
    loads_.emplace(best_end, shard);
    fixtures_[shard].insert(unit.fixtures.begin(), unit.fixtures.end());
    return shard;
  }

 private:
  std::map<std::string, Microseconds> fixture_times_;
  std::vector<std::set<std::string>> fixtures_;
  std::set<std::pair<Microseconds, std::size_t>> loads_;
};

}  // namespace

void ShardDealer::learn(const std::vector<SuiteOutline>& suites) {
  for (const SuiteOutline& suite : suites) {
    if (suite.setup().ordering.is_fixture) fixtures_[suite.id] = &suite.setup().ordering;
  }
}

Strings ShardDealer::fixtures_for(const Ordering& ordering) const {
  std::set<std::string> found;
  for (std::vector left{&ordering}; !left.empty();) {
    const Strings& ids = left.back()->brings;
    left.pop_back();
    for (const auto& id : ids) {
      const auto fixture = fixtures_.find(id);
      if (fixture != fixtures_.end() && found.insert(id).second) left.push_back(fixture->second);
    }
  }
  return {found.begin(), found.end()};
}

// The longest unit is placed first, so that the short ones can fill the gaps.
bool ShardDealer::balance(const std::vector<SuiteOutline>& suites,
                          const std::vector<EarlierTime>& times, const IsWanted& is_wanted) {
  TimeTable table(times);
  std::map<std::string, Unit> units;
  std::map<std::string, Microseconds> fixture_times;
  std::set<std::string> seen;  // --each-gpu repeats a suite, as often as this host has GPUs.
  for (const SuiteOutline& suite : suites) {
    const SuiteSetup& setup = suite.setup();
    if (setup.ordering.is_fixture) fixture_times[suite.id] = table.time_of(suite.id);
    if (setup.ordering.is_fixture || !seen.insert(suite.id).second) continue;
    const Strings fixtures = fixtures_for(setup.ordering);
    for (const Case& test : suite.known_cases().value_or(table.cases_of(suite))) {
      const Microseconds time = table.time_of(suite.id_of(test));
      if (!is_wanted(suite, test)) continue;
      Unit& unit = units[key_of(suite, test)];
      unit.time += setup.disabled || test.disabled ? to_microseconds(0) : time;
      unit.fixtures.insert(fixtures.begin(), fixtures.end());
    }
  }
  Loads loads(std::min(shard_.count, units.size()), std::move(fixture_times));
  std::multimap<Microseconds, const std::string*, std::greater<>> longest_first;
  for (const auto& [key, unit] : units) longest_first.emplace(loads.cost_of(unit), &key);
  for (const auto& [cost, key] : longest_first) balanced_[*key] = loads.place(units[*key]);
  return table.was_of_use();
}

std::size_t ShardDealer::deal(const SuiteOutline& suite, const Case& test,
                              std::size_t cases_dealt) {
  if (shard_.count == 1) return 0;
  const Ordering& ordering = suite.setup().ordering;
  if (ordering.is_fixture) {
    // The fixtures that no selected test needs stay together, each set-up with its clean-up.
    const auto needed = fixture_shards_.find(suite.id);
    return needed != fixture_shards_.end() ? needed->second : 0;
  }
  const auto placed = balanced_.empty() ? balanced_.end() : balanced_.find(key_of(suite, test));
  const std::size_t shard = placed != balanced_.end()
                                ? placed->second
                                : usual_number(suite, test, cases_dealt) % shard_.count;
  for (auto& id : fixtures_for(ordering)) fixture_shards_.emplace(std::move(id), shard);
  return shard;
}

// Plain programs, and groups that must stay together, are the same on every host, and so can be
// dealt out in turn. A listed case goes by a hash.
std::size_t ShardDealer::usual_number(const SuiteOutline& suite, const Case& test,
                                      std::size_t cases_dealt) {
  if (goes_whole(suite)) return turns_.emplace(key_of(suite, test), turns_.size()).first->second;
  if (!test.group.empty()) return digest_of(test.group).low;
  return shard_.as_gtest ? cases_dealt : digest_of(suite.id_of(test)).low;
}

}  // namespace kpack
