#include "lab/merge/consistency.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

Error contradiction(std::string_view cause) {
  return Error(sformat("it contradicts itself: {}", cause));
}

void check_summary(const std::optional<Tally>& summary, const Tally& counted) {
  if (!summary || summary->describe() == counted.describe()) return;
  throw contradiction(sformat("its summary says {}, but its tests give {}", summary->describe(),
                              counted.describe()));
}

// This follows RunFinished::exit_code(). Any other code, such as a signal's, fails a merge anyway.
void check_exit_code(const ParsedRun& run) {
  const Tally& tally = run.results.tally;
  const std::string& why_incomplete = run.results.why_incomplete;
  const int code = run.metadata.exit_code;
  const bool has_failed = tally.failed + tally.not_run > 0 || !why_incomplete.empty();
  const bool may_succeed = !has_failed && (tally.any_went_well() || run.metadata.shards > 1);
  if ((code == exit_code::success && !may_succeed) || (code == exit_code::failure && !has_failed) ||
      (code == exit_code::nothing_ran && (has_failed || tally.any_went_well()))) {
    throw contradiction(sformat("its exit code is {}, but its tests give {}{}", code,
                                tally.describe(),
                                why_incomplete.empty() ? "" : " (" + why_incomplete + ")"));
  }
}

// A shard may have more results than its size: fixtures, --each-gpu and programs as a whole add
// some.
void check_shard_sizes(const ParsedRun& run) {
  const RunMetadata& metadata = run.metadata;
  if (metadata.shard_sizes.empty()) return;
  if (metadata.shard_sizes.size() != metadata.shards) {
    throw contradiction(sformat("it is one of {}, but gives the sizes of {}",
                                count_of(metadata.shards, "shard"), metadata.shard_sizes.size()));
  }
  const std::size_t size = metadata.shard_sizes[metadata.shard - 1];
  if (run.results.results.size() < size) {
    throw contradiction(sformat("its shard has {}, but it has results for {}",
                                count_of(size, "test"), run.results.results.size()));
  }
}

// Two names may read the same once their bytes are escaped. And if a Python plugin collects one
// item twice, both results get the id "name (2)".
bool may_occur_twice(const std::string& id) {
  return contains(id, "\\x") || (id.ends_with(')') && matches_glob("* ([0-9]*)", id));
}

void check_ids(const RunResults& run, const Texts& texts) {
  std::vector<std::array<Texts::Id, 4>> keys;
  keys.reserve(run.results.size());
  for (const Result& result : run.results) {
    if (!may_occur_twice(texts[result.id]))
      keys.push_back({result.id, result.suite, result.name, result.copy});
  }
  std::ranges::sort(keys);
  if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end())
    throw contradiction(sformat("it has two results for {}", texts[twice->front()]));
}

}  // namespace

void AttemptTally::add(Outcome outcome, bool counts) {
  ++count;
  any_passed |= outcome == Outcome::passed;
  any_failed |= is_failure(outcome);
  any_failure_counts |= counts && is_failure(outcome);
  if (counts) last_that_counts_failed = is_failure(outcome);
}

// A test that was not run may have any attempts, since a run can stop between two rounds.
void check_attempts(const std::string& id, bool is_case, const Result& result,
                    const AttemptTally& attempts) {
  const auto refuse_if = [&](bool is_wrong, std::string_view but) {
    if (!is_wrong) return;
    throw contradiction(
        sformat("the outcome of {} is {}, but {}", id, to_string(result.outcome), but));
  };
  const bool passed = result.outcome == Outcome::passed;
  refuse_if(result.flaky && !passed, "it is marked as flaky");
  refuse_if(result.flaky && !attempts.any_failed, "it is marked as flaky, and no attempt failed");
  if (attempts.count == 0 || result.outcome == Outcome::not_run) return;
  if (is_failure(result.outcome))
    return refuse_if(is_case && !attempts.any_failed, "no attempt failed");
  refuse_if(attempts.any_failure_counts && !result.flaky, "an attempt that counts failed");
  refuse_if(attempts.last_that_counts_failed, "its last attempt failed");
  refuse_if(passed && !attempts.any_passed, "no attempt passed");
}

void check_run(const ParsedRun& run, const std::optional<Tally>& summary, const Texts& texts) {
  check_ids(run.results, texts);
  check_summary(summary, run.results.tally);
  check_exit_code(run);
  check_shard_sizes(run);
}

void check_merged(const MergedVerdict& verdict, const std::vector<ParsedRun>& runs) {
  Tally tally;
  bool any_failed = false;
  for (const ParsedRun& run : runs) {
    tally = sum_of(tally, run.results.tally);
    any_failed |= run.metadata.exit_code != exit_code::success;
  }
  check_summary(verdict.summary, tally);
  const bool has_failed = any_failed || verdict.has_problems;
  if (!verdict.exit_code || (verdict.exit_code != exit_code::success) == has_failed) return;
  throw contradiction(sformat("its exit code is {}, but {}", *verdict.exit_code,
                              has_failed ? "it has a problem or a run that did not pass"
                                         : "all of its runs passed, and it has no problem"));
}

}  // namespace kpack
