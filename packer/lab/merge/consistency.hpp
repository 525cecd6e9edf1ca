// Finds where a report contradicts itself. Such a report was edited or damaged, and nobody can tell
// which part is true. Each function throws an Error that names the two parts that disagree.
//
// Every rule here must hold for every report that any release of kpack writes.
#pragma once

#include <optional>

#include "lab/merge/merge.hpp"

namespace kpack {

// What the attempts of one test say.
struct AttemptTally {
  std::size_t count = 0;
  bool any_passed = false;
  bool any_failed = false;
  bool any_failure_counts = false;
  bool last_that_counts_failed = false;

  void add(Outcome outcome, bool counts);
};

// `is_case` is false for a program as a whole, whose failure need not come from an attempt.
void check_attempts(const std::string& id, bool is_case, const Result& result,
                    const AttemptTally& attempts);

// Checks the summary, the exit code, the shard's sizes and the ids of a run against its results.
// A run that was lost has no `summary`.
void check_run(const ParsedRun& run, const std::optional<Tally>& summary, const Texts& texts);

// What a merged report says of its runs together.
struct MergedVerdict {
  std::optional<Tally> summary;
  std::optional<int> exit_code;
  bool has_problems = false;
};
void check_merged(const MergedVerdict& verdict, const std::vector<ParsedRun>& runs);

}  // namespace kpack
