// Shards make a whole only with those of the same bundle, count and selection. Several wholes may
// be merged, as of two kinds of GPU, and each shard must then be there as often as any other.
#include <algorithm>
#include <map>
#include <set>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "lab/merge/merge.hpp"

namespace kpack {
namespace {

struct ShardCount {
  std::size_t reports = 0;
  std::size_t lost = 0;
  std::size_t dealt = 0;  // The most that any run counts for it.
  std::size_t had = 0;    // The most that a run of it counts.
};

class Whole {
 public:
  void add(const RunResults& run, const RunPlace& place) {
    count_ = place.shards;
    ShardCount& own = shards_[place.shard];
    ++(place.is_lost ? own.lost : own.reports);
    const auto& sizes = place.shard_sizes;
    own.had = std::max(own.had,
                       place.shard <= sizes.size() ? sizes[place.shard - 1] : run.results.size());
    own.dealt = std::max(own.dealt, own.had);
    for (std::size_t i = 0; i < sizes.size(); ++i)
      shards_[i + 1].dealt = std::max(shards_[i + 1].dealt, sizes[i]);
    copies_ = std::max(copies_, own.reports + own.lost);
    if (!place.is_lost) listings_[place.listing].insert(place.shard);
    any_passed_ |= run.tally.passed > 0;
  }

  // Says whether a shard is missing.
  bool judge(Merged& all) {
    Strings missing;
    const std::size_t known = all.never_ran;
    for (std::size_t index = 1; index <= count_; ++index) {
      const ShardCount& shard = shards_[index];
      all.never_ran += (copies_ - shard.reports) * shard.dealt;
      if (shard.reports + shard.lost < copies_) missing.push_back(sformat("{}/{}", index, count_));
      if (shard.reports == 0 || shard.had == shard.dealt) continue;
      all.never_ran += shard.dealt - shard.had;
      all.problems.push_back(
          sformat("shard {}/{} had {}, and another host lists {} for it; the hosts do not have the "
                  "same tests",
                  index, count_, count_of(shard.had, "test"), shard.dealt));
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
  std::map<std::string, std::set<std::size_t>> listings_;  // With the shards that had each.
  std::size_t count_ = 1;
  std::size_t copies_ = 0;
  bool any_passed_ = false;
};

using Key = std::tuple<std::size_t, std::string, std::string>;  // Count, bundle and selection.

// A lost host could not say what it selected, and goes with its fellows.
Key key_of(const RunPlace& place, const Merged& all) {
  for (const RunPlace& other : all.places) {
    if (!place.is_lost) break;
    if (!other.is_lost && other.shards == place.shards && other.bundle_id == place.bundle_id)
      return {place.shards, place.bundle_id, other.selection};
  }
  return {place.shards, place.bundle_id, place.selection};
}

void explain_mixture(const std::map<Key, Whole>& wholes, bool any_missing, Merged& all) {
  std::set<std::string> bundles;
  std::size_t sharded = 0;
  for (const auto& [key, whole] : wholes) {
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

// Each of these ran all that it has, so nothing is missing. A program that runs whole is not
// listed, so only the results tell.
void warn_of_other_listings(Merged& all) {
  std::map<Key, std::size_t> firsts;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunPlace& place = all.places[i];
    if (place.is_lost || place.shards > 1 || !all.runs[i].trouble.empty()) continue;
    const std::size_t first = firsts.emplace(key_of(place, all), i).first->second;
    if (!list_the_same(all.runs[i], all.runs[first]))
      all.runs[i].warnings.push_back("it lists other tests than " + all.runs[first].label);
  }
}

}  // namespace

void judge(Merged& all) {
  std::map<Key, Whole> wholes;
  bool any_failed = false;
  Strings idle;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunResults& run = all.runs[i];
    const RunPlace& place = all.places[i];
    wholes[key_of(place, all)].add(run, place);
    all.tally = {all.tally.passed + run.tally.passed, all.tally.failed + run.tally.failed,
                 all.tally.skipped + run.tally.skipped, all.tally.not_run + run.tally.not_run};
    if (!run.trouble.empty())
      all.problems.push_back(sformat("{} is incomplete: {}", run.label, run.trouble));
    if (place.exit_code == exit_code::nothing_ran) idle.push_back(run.label);
    any_failed |=
        place.exit_code != exit_code::success && place.exit_code != exit_code::nothing_ran;
  }
  all.never_ran = all.tally.not_run;
  bool any_missing = false;
  bool any_idle = !idle.empty();
  for (auto& [key, whole] : wholes) {
    any_missing |= whole.judge(all);
    any_idle |= !whole.any_passed();
  }
  explain_mixture(wholes, any_missing, all);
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
