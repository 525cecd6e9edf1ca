// Joins the reports of several runs, and judges the whole.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lab/merge/reading.hpp"
#include "report/report_file.hpp"

namespace kpack {

struct Merged : Results {
  std::vector<RunPlace> places;  // One for each run.
  std::size_t never_ran = 0;     // As far as the reports tell. Those marked not_run are among them.
};

struct MergeOptions {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string baseline;
};

class Merger {
 public:
  // It reads the baseline, and only then removes earlier outputs, so one file may be both.
  // Throws Fault::usage for a path that cannot be used.
  explicit Merger(const MergeOptions& options);

  // Writes the reports, prints the summary, and gives the exit code.
  int merge(const Strings& paths);

 private:
  void write_reports();

  Merged all_;
  std::vector<ReadRun> baseline_;
  std::optional<ReportFile> json_;
  std::optional<ReportFile> junit_;
  std::optional<ReportFile> markdown_;
  std::optional<ReportFile> html_;
};

// `kpack merge`. Returns the exit code.
int merge_command(const Strings& reports, const MergeOptions& options);

// Finds what is missing, and sets the problems and the exit code.
void judge(Merged& all);
// Sets each result's change.
void compare(Merged& all, const std::vector<ReadRun>& baseline);

void print_summary(const Merged& all);
void write_markdown(const Merged& all, ReportFile& file);
void write_merged_json(const Merged& all, ReportFile& file);
void write_merged_junit(const Merged& all, ReportFile& file);

}  // namespace kpack
