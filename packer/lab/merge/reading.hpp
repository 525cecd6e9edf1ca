// Reads JSON reports, whether of one run or of an earlier merge.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/results.hpp"

namespace kpack {

// What a merge needs to know of a run beside its results, chiefly to tell whether a shard is
// missing.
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

// Reads the runs in `paths`, and adds their strings to `texts`. A file that cannot be read gives a
// lost run, which fails the merge. The same run in two files counts once.
std::vector<ParsedRun> read_reports(const Strings& paths, Texts& texts, bool keep_json);

// The text of a report that marks `host` as incomplete because of `why`. If the host's own report
// did arrive, pass it as `received`, and its results are kept.
std::string lost_report(const std::string& host, const RunMetadata& metadata,
                        const std::string& why, std::string_view received = {});

constexpr std::string_view merged_format = "kpack-merged-report";

}  // namespace kpack
