// Decides whether the merged runs pass, and above all whether any test ran nowhere.
//
// Runs form a set of shards if they have the same bundle, number of shards and selection. A run
// without --shard is a set of one. A set may be complete several times over, as when shards 1/2 and
// 2/2 ran on each of two kinds of GPU. Every shard must then be there as often as any other.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "lab/merge/merge.hpp"

namespace kpack {
namespace {

struct ShardCount {
  std::size_t reports = 0;
  std::size_t lost = 0;
  std::size_t expected = 0;  // The most tests that any run of the set assigned to this shard.
  std::size_t had = 0;       // The most tests that a run of this shard assigned to itself.
};

class ShardSet {
 public:
  void add(const RunResults& run, const RunMetadata& metadata) {
    count_ = metadata.shards;
    ShardCount& own = shards_[metadata.shard];
    ++(metadata.is_lost ? own.lost : own.reports);
    const auto& sizes = metadata.shard_sizes;
    own.had = std::max(
        own.had, metadata.shard <= sizes.size() ? sizes[metadata.shard - 1] : run.results.size());
    own.expected = std::max(own.expected, own.had);
    for (std::size_t i = 0; i < sizes.size(); ++i)
      shards_[i + 1].expected = std::max(shards_[i + 1].expected, sizes[i]);
    copies_ = std::max(copies_, own.reports + own.lost);
    if (!metadata.is_lost) listings_[metadata.listing].insert(metadata.shard);
    any_passed_ |= run.tally.passed > 0;
  }

  // Adds the set's problems to `all`, and returns whether a shard is missing.
  bool judge(Merged& all) {
    Strings missing;
    const std::size_t known = all.never_ran;
    for (std::size_t index = 1; index <= count_; ++index) {
      const ShardCount& shard = shards_[index];
      all.never_ran += (copies_ - shard.reports) * shard.expected;
      if (shard.reports + shard.lost < copies_) missing.push_back(sformat("{}/{}", index, count_));
      if (shard.reports == 0 || shard.had == shard.expected) continue;
      all.never_ran += shard.expected - shard.had;
      all.problems.push_back(
          sformat("shard {}/{} had {}, and another host lists {} for it; the hosts do not have the "
                  "same tests",
                  index, count_, count_of(shard.had, "test"), shard.expected));
    }
    const auto is_partial = [&](const auto& listing) { return listing.second.size() < count_; };
    if (all.never_ran == known && listings_.size() > 1 &&
        std::ranges::any_of(listings_, is_partial)) {
      all.problems.emplace_back(
          "the hosts do not have the same tests, so some may have run in no shard");
    }
    if (missing.empty()) return false;
    all.problems.push_back(
        sformat("no report of shard {}{}", some_of(missing),
                copies_ > 1 ? sformat(", or fewer than the {} of another", copies_) : ""));
    return true;
  }

  [[nodiscard]] bool any_passed() const { return any_passed_; }

 private:
  std::map<std::size_t, ShardCount> shards_;
  // For each hash of a listing of tests, the shards whose hosts had that listing.
  std::map<std::string, std::set<std::size_t>> listings_;
  std::size_t count_ = 1;
  std::size_t copies_ = 0;  // The most runs that any one shard has.
  bool any_passed_ = false;
};

// The number of shards, the bundle and the selection.
using ShardSetKey = std::tuple<std::size_t, std::string, std::string>;

// A lost run never reported its selection, so it joins a set with the same bundle and shard count.
ShardSetKey key_of(const RunMetadata& metadata, const Merged& all) {
  for (const RunMetadata& other : all.metadata) {
    if (!metadata.is_lost) break;
    if (!other.is_lost && other.shards == metadata.shards && other.bundle_id == metadata.bundle_id)
      return {metadata.shards, metadata.bundle_id, other.selection};
  }
  return {metadata.shards, metadata.bundle_id, metadata.selection};
}

// Reports shards that were probably meant as one set, but do not belong together.
void explain_mixture(const std::map<ShardSetKey, ShardSet>& sets, bool any_missing, Merged& all) {
  std::set<std::string> bundles;
  std::size_t sharded = 0;
  for (const auto& [key, set] : sets) {
    if (std::get<0>(key) == 1) continue;
    ++sharded;
    bundles.insert(std::get<1>(key).substr(0, 12));
  }
  if (bundles.size() > 1) {
    all.problems.push_back("the shards are of different bundles: " +
                           some_of({bundles.begin(), bundles.end()}));
  } else if (sharded > 1 && any_missing) {
    all.problems.emplace_back(
        "the shards differ in their number, or in the flags that select tests");
  }
}

bool list_the_same(const RunResults& one, const RunResults& other) {
  if (std::ranges::equal(one.results, other.results, {}, &Result::id, &Result::id)) return true;
  const auto ids_of = [](const RunResults& run) {
    std::set<Texts::Id> ids;
    for (const Result& result : run.results) ids.insert(result.id);
    return ids;
  };
  return ids_of(one) == ids_of(other);
}

// Warns if unsharded runs of one bundle had different tests. Each ran all the tests that it has, so
// this is no failure. The results are compared, because the hash of a listing leaves out the cases
// of a program that runs as a whole.
void warn_of_other_listings(Merged& all) {
  std::map<ShardSetKey, std::size_t> first_runs;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunMetadata& metadata = all.metadata[i];
    if (metadata.is_lost || metadata.shards > 1 || !all.runs[i].trouble.empty()) continue;
    const std::size_t first = first_runs.emplace(key_of(metadata, all), i).first->second;
    if (!list_the_same(all.runs[i], all.runs[first]))
      all.runs[i].warnings.push_back("it lists other tests than " + all.runs[first].label);
  }
}

}  // namespace

void judge(Merged& all) {
  std::map<ShardSetKey, ShardSet> sets;
  bool any_failed = false;
  Strings idle;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunResults& run = all.runs[i];
    const RunMetadata& metadata = all.metadata[i];
    sets[key_of(metadata, all)].add(run, metadata);
    all.tally = {all.tally.passed + run.tally.passed, all.tally.failed + run.tally.failed,
                 all.tally.skipped + run.tally.skipped, all.tally.not_run + run.tally.not_run};
    if (!run.trouble.empty())
      all.problems.push_back(sformat("{} is incomplete: {}", run.label, run.trouble));
    if (metadata.exit_code == exit_code::nothing_ran) idle.push_back(run.label);
    any_failed |=
        metadata.exit_code != exit_code::success && metadata.exit_code != exit_code::nothing_ran;
  }
  all.never_ran = all.tally.not_run;
  bool any_missing = false;
  bool any_idle = !idle.empty();
  for (auto& [key, set] : sets) {
    any_missing |= set.judge(all);
    any_idle |= !set.any_passed();
  }
  explain_mixture(sets, any_missing, all);
  warn_of_other_listings(all);
  if (all.never_ran > 0) all.problems.push_back(count_of(all.never_ran, "test") + " never ran");
  if (any_failed || all.tally.failed > 0 || !all.problems.empty()) {
    all.exit_code = exit_code::failure;
  } else if (any_idle) {
    all.exit_code = exit_code::nothing_ran;
    all.problems.push_back("no test passed" +
                           (idle.empty() ? " in one set of shards" : " on " + some_of(idle)));
  }
}

}  // namespace kpack
