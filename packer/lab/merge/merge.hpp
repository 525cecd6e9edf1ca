// `kpack merge`: joins the reports of several runs, and decides whether they pass together.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lab/merge/reading.hpp"
#include "report/report_file.hpp"

namespace kpack {

struct Merged : Results {
  std::vector<RunMetadata> metadata;  // Parallel to `runs`.
  std::size_t never_ran = 0;          // Tests marked not_run, and those of missing shards if known.
};

// The paths of the reports to write, and of the baseline. Each may be empty.
struct MergeOptions {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string baseline;
};

class Merger {
 public:
  // Reads the baseline and only then removes earlier outputs, so one file may serve as both.
  // Throws Fault::usage for a path that cannot be used.
  explicit Merger(const MergeOptions& options);

  // Writes the reports, prints the summary, and returns the exit code.
  int merge(const Strings& paths);

 private:
  void write_reports();

  Merged all_;
  std::vector<ParsedRun> baseline_;
  std::optional<ReportFile> json_;
  std::optional<ReportFile> junit_;
  std::optional<ReportFile> markdown_;
  std::optional<ReportFile> html_;
};

// `kpack merge`. Returns the exit code.
int merge_command(const Strings& reports, const MergeOptions& options);

// Finds missing shards and incomplete runs, and sets the tally, the problems and the exit code.
void judge(Merged& all);
// Sets each result's `change`.
void compare_with_baseline(Merged& all, const std::vector<ParsedRun>& baseline);

void print_summary(const Merged& all);
void write_markdown(const Merged& all, ReportFile& file);
void write_merged_json(const Merged& all, ReportFile& file);
void write_merged_junit(const Merged& all, ReportFile& file);

}  // namespace kpack
