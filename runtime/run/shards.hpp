// Deals tests out to shards.
//
// Shards run on hosts that do not talk to one another, and that may list different cases. So a
// test's shard may depend only on what all hosts share: the bundle, the flags, the report of
// --balance, and the test's own id and group. It never depends on which other cases were listed.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "frameworks/framework.hpp"

namespace kpack {

struct SuiteOutline;

constexpr std::size_t most_shards = 1'000'000;

struct Shard {
  std::size_t index = 1;  // From 1.
  std::size_t count = 1;
  bool as_gtest = false;  // Deal out cases as GoogleTest's own sharding does.
};

// What a test took in the report of --balance. The texts are as the report spells them.
struct EarlierTime {
  std::string id;
  std::string suite;
  std::string name;
  std::string group;
  double seconds = 0;
};

class ShardDealer {
 public:
  using IsWanted = std::function<bool(const SuiteOutline&, const Case&)>;

  explicit ShardDealer(Shard shard) : shard_(shard) {}

  // Learns which fixtures the suites need. Their setups must outlive the dealer.
  void learn(const std::vector<SuiteOutline>& suites);
  // Places the tests that `times` or the bundle knows, so that all shards take about as long.
  // Returns false if `times` has none of the suites' tests.
  bool balance(const std::vector<SuiteOutline>& suites, const std::vector<EarlierTime>& times,
               const IsWanted& is_wanted);

  // Returns the shard of a selected test, counted from 0. `cases_dealt` counts the suite's enabled
  // cases before the test. Deal the fixtures last: each counts for the first shard that needs it.
  std::size_t deal(const SuiteOutline& suite, const Case& test, std::size_t cases_dealt);

 private:
  // The ids of the fixtures that `ordering` needs, directly or not.
  [[nodiscard]] Strings fixtures_for(const Ordering& ordering) const;
  std::size_t usual_number(const SuiteOutline& suite, const Case& test, std::size_t cases_dealt);

  Shard shard_;
  std::map<std::string, const Ordering*> fixtures_;
  std::map<std::string, std::size_t> fixture_shards_;
  std::unordered_map<std::string, std::size_t> balanced_;  // The shard of each unit, by its key.
  std::map<std::string, std::size_t> turns_;  // The order in which programs and groups were dealt.
};

}  // namespace kpack
