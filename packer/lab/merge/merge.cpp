// Decides whether the merged runs pass, and above all whether any test ran nowhere.
//
// Runs form a set of shards if they have the same bundle, number of shards and selection. A run
// without --shard is a set of one. A set may be complete several times over, as when shards 1/2 and
// 2/2 ran on each of two kinds of GPU. Every shard must then be there as often as any other.
#include "lab/merge/merge.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "lab/merge/slowdowns.hpp"
#include "report/html.hpp"

namespace kpack {
namespace {

struct ShardCount {
  std::size_t reports = 0;
  std::size_t lost = 0;
  bool is_complete = false;  // Some run of this shard reached its end.
  std::size_t expected = 0;  // The most tests that any run of the set assigned to this shard.
  std::size_t had = 0;       // The most tests that a run of this shard assigned to itself.
};

class ShardSet {
 public:
  void add(const RunResults& run, const RunMetadata& metadata) {
    count_ = metadata.shards;
    ShardCount& own = shards_[metadata.shard];
    ++(metadata.is_lost ? own.lost : own.reports);
    own.is_complete |= run.why_incomplete.empty();
    const auto& sizes = metadata.shard_sizes;
    own.had = std::max(
        own.had, metadata.shard <= sizes.size() ? sizes[metadata.shard - 1] : run.results.size());
    own.expected = std::max(own.expected, own.had);
    for (std::size_t i = 0; i < sizes.size(); ++i)
      shards_[i + 1].expected = std::max(shards_[i + 1].expected, sizes[i]);
    copies_ = std::max(copies_, own.reports + own.lost);
    if (!metadata.is_lost) listings_[metadata.listing].insert(metadata.shard);
    any_passed_ |= run.tally.any_went_well();
  }

  // Adds the set's problems to `all`, and returns whether a shard is missing.
  bool judge(Merged& all) {
    Strings missing;
    const std::size_t known = all.never_ran;
    for (std::size_t index = 1; index <= count_; ++index) {
      const ShardCount& shard = shards_[index];
      all.has_every_shard &= shard.is_complete;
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
        "the shards differ in their number, in the flags that select tests, or in the report "
        "of --balance");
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
    if (metadata.is_lost || metadata.shards > 1 || !all.runs[i].why_incomplete.empty()) continue;
    const std::size_t first = first_runs.emplace(key_of(metadata, all), i).first->second;
    if (!list_the_same(all.runs[i], all.runs[first]))
      all.runs[i].warnings.push_back("it lists other tests than " + all.runs[first].label);
  }
}

// Finds missing shards and incomplete runs, and sets the tally, the problems and the exit code.
void judge(Merged& all) {
  std::map<ShardSetKey, ShardSet> sets;
  bool any_failed = false;
  Strings idle;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunResults& run = all.runs[i];
    const RunMetadata& metadata = all.metadata[i];
    sets[key_of(metadata, all)].add(run, metadata);
    all.tally = sum_of(all.tally, run.tally);
    if (!run.why_incomplete.empty())
      all.problems.push_back(sformat("{} is incomplete: {}", run.label, run.why_incomplete));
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

// Gives each run a unique label, such as "node1 2/4".
void label_runs(Merged& all) {
  std::map<std::string, std::size_t> uses;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunMetadata& metadata = all.metadata[i];
    std::string& label = all.runs[i].label = all.runs[i].host;
    if (metadata.shards > 1) label += sformat(" {}/{}", metadata.shard, metadata.shards);
    if (const std::size_t count = ++uses[label]; count > 1) label += sformat(" ({})", count);
  }
}

// GitHub gives each step a new file for its summary, and any command of the step may add to it.
bool is_step_summary(const std::string& path) {
  const auto summary = Environment::inherited().get("GITHUB_STEP_SUMMARY");
  return summary && is_same_file(path, *summary);
}

// Throws if an output would destroy a report. Old outputs are removed before any report is read.
void refuse_overwriting(const Strings& reports, const MergeOptions& options) {
  for (const auto& output : {options.json, options.junit, options.markdown, options.html}) {
    const auto real = try_real_path(output);
    if (real && std::ranges::any_of(
                    reports, [&](const auto& path) { return try_real_path(path) == real; })) {
      throw usage_error(output + " is both a report to merge and an output",
                        "write the output where the reports' pattern does not match it");
    }
    // In `--html shard-*.json`, the first report has become the flag's value.
    const std::string text = real && is_file(*real) ? try_read_file(*real).value_or("") : "";
    const bool is_intended = output == options.json && (contains(text, merged_format) ||
                                                        real == try_real_path(options.baseline));
    if (trim(text).starts_with('{') && contains(text, R"("kpack-report")") && !is_intended) {
      throw usage_error(output + " is a JSON report, and would be overwritten",
                        "give the flag a file of its own, or remove that one");
    }
  }
}

}  // namespace

Merger::Merger(const MergeOptions& options) {
  if (options.fail_slower) {
    all_.fails_if_slower = true;
    all_.slowdown_limit = parse_slowdown(*options.fail_slower);
    if (options.baseline.empty()) {
      throw usage_error("--fail-slower has no baseline to compare with",
                        "name an earlier JSON report with --baseline");
    }
  }
  if (!options.baseline.empty()) {
    baseline_ = read_reports({options.baseline}, all_.texts, false);
    if (baseline_.front().metadata.is_lost && baseline_.front().metadata.bundle_id.empty() &&
        baseline_.size() == 1) {
      throw usage_error(sformat("{} cannot be the baseline: {}", options.baseline,
                                baseline_.front().results.why_incomplete),
                        "name an earlier JSON report, of a run or of a merge");
    }
  }
  const std::initializer_list<std::pair<std::string_view, std::string>> outputs{
      {"--json", options.json},
      {"--junit", options.junit},
      {"--markdown", options.markdown},
      {"--html", options.html}};
  refuse_shared_files(outputs);
  for (const auto& [flag, path] : outputs) {
    files_.emplace_back();
    if (path.empty()) continue;
    const bool appends = flag == "--markdown" && is_step_summary(path);
    files_.back().emplace(path, flag,
                          appends ? ReportFile::Mode::append : ReportFile::Mode::replace);
  }
}

// Files are written in parallel. Streams take turns, because two flags may name the same stream.
void Merger::write_reports(const Summary& summary) {
  const std::array<std::function<void(ReportFile&)>, 4> writers{
      [&](ReportFile& file) { write_merged_json(all_, summary, file); },
      [&](ReportFile& file) { write_merged_junit(all_, summary, file); },
      [&](ReportFile& file) { write_markdown(all_, summary, file); },
      [&](ReportFile& file) { write_page(all_, summary.comparisons, file); }};
  const auto write = [&](std::size_t index, bool streams) {
    std::optional<ReportFile>& file = files_.at(index);
    if (!file || file->is_stream() != streams) return;
    writers.at(index)(*file);
    file->commit();
  };
  parallel_for(writers.size(),
               [&](std::size_t index, std::size_t /*worker*/) { write(index, false); });
  for (std::size_t index = 0; index < writers.size(); ++index) write(index, true);
}

int Merger::merge(const Strings& paths) {
  for (ParsedRun& run : read_reports(paths, all_.texts, files_.front().has_value())) {
    all_.runs.push_back(std::move(run.results));
    all_.metadata.push_back(std::move(run.metadata));
  }
  label_runs(all_);
  judge(all_);
  if (const std::vector<ParsedRun> baseline = std::exchange(baseline_, {}); !baseline.empty()) {
    compare_with_baseline(all_, baseline);
    compare_figures(all_, baseline);
    if (all_.fails_if_slower) fail_on_slowdowns(all_, baseline);
  }
  const Summary summary(all_);
  write_reports(summary);
  print_summary(all_, summary);
  return all_.exit_code;
}

int merge_command(const Strings& reports, const MergeOptions& options) {
  refuse_overwriting(reports, options);
  return Merger(options).merge(reports);
}

}  // namespace kpack
