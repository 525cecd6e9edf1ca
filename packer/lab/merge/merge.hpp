// `kpack merge`: joins the reports of several runs, and decides whether they pass together.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lab/merge/summary.hpp"
#include "report/report_file.hpp"
#include "report/results.hpp"

namespace kpack {

// What a merge knows of a run beside its results, chiefly to tell whether a shard is missing.
struct RunMetadata {
  std::string bundle_id;
  std::size_t shard = 1;
  std::size_t shards = 1;
  std::string selection;                 // Identifies the flags that selected the tests.
  std::vector<std::size_t> shard_sizes;  // How many tests this run assigned to each shard.
  bool is_lost = false;                  // The run is incomplete, and has no results at all.
  int exit_code = 0;
  std::string listing;          // A hash of the tests that the run's host listed.
  std::string compressed_json;  // The run's report, compressed. Empty without `keep_json`.
};

struct ParsedRun {
  RunResults results;
  RunMetadata metadata;
};

inline Tally sum_of(const Tally& one, const Tally& other) {
  return {one.passed + other.passed, one.failed + other.failed, one.skipped + other.skipped,
          one.not_run + other.not_run, one.expected_failures + other.expected_failures};
}

// Reads the runs in `paths`, and adds their strings to `texts`. A file that cannot be read, or that
// contradicts itself, gives a lost run, which fails the merge. The same run in two files counts
// once.
std::vector<ParsedRun> read_reports(const Strings& paths, Texts& texts, bool keep_json);

// The text of a report that marks `host` as incomplete because of `why`. If the host's own report
// did arrive, pass it as `received`, and its results are kept.
std::string lost_report(const std::string& host, const RunMetadata& metadata,
                        const std::string& why, std::string_view received = {});

constexpr std::string_view merged_format = "kpack-merged-report";

struct Merged : Results {
  std::vector<RunMetadata> metadata;  // Parallel to `runs`.
  std::size_t never_ran = 0;          // Tests marked not_run, and those of missing shards if known.
  bool has_every_shard = true;        // Each shard has at least one run that reached its end.
  bool fails_if_slower = false;       // --fail-slower was given.
  double slowdown_limit = 0.1;        // A figure may take this much more time before it is listed.
  std::size_t figures_judged = 0;
};

// Sets each result's `change`, and finds the tests that vanished.
void compare_with_baseline(Merged& all, const std::vector<ParsedRun>& baseline);

// The paths of the reports to write, and of the baseline. Each may be empty.
struct MergeOptions {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string baseline;
  std::optional<std::string> fail_slower;  // As it was typed, such as "10%".
};

class Merger {
 public:
  // Reads the baseline and only then removes earlier outputs, so one file may serve as both.
  // Throws Fault::usage for a path or a percentage that cannot be used.
  explicit Merger(const MergeOptions& options);

  // Writes the reports, prints the summary, and returns the exit code.
  int merge(const Strings& paths);

 private:
  void write_reports(const Summary& summary);

  Merged all_;
  std::vector<ParsedRun> baseline_;
  std::deque<std::optional<ReportFile>> files_;  // JSON, JUnit, Markdown and HTML, in that order.
};

// `kpack merge`. Returns the exit code.
int merge_command(const Strings& reports, const MergeOptions& options);

void print_summary(const Merged& all, const Summary& summary);
void write_markdown(const Merged& all, const Summary& summary, ReportFile& file);
void write_merged_json(const Merged& all, const Summary& summary, ReportFile& file);
void write_merged_junit(const Merged& all, const Summary& summary, ReportFile& file);

}  // namespace kpack
