// Reads JSON reports, of one run or merged.
#pragma once

#include <string>
#include <vector>

#include "report/results.hpp"

namespace kpack {

// What decides whether runs make a whole.
struct RunPlace {
  std::string bundle_id;
  std::size_t shard = 1;
  std::size_t shards = 1;
  std::string selection;
  std::vector<std::size_t> shard_sizes;  // As this run dealt the tests out.
  bool is_lost = false;                  // It has no results of its own.
  int exit_code = 0;
  std::string listing;
  std::string packed_json;  // Its report, compressed, if that was asked for.
};

struct ReadRun {
  RunResults results;
  RunPlace place;
};

// A file that cannot be read gives a run that is lost. The same run in two files counts once.
std::vector<ReadRun> read_reports(const Strings& paths, Texts& texts, bool keep_json);

// The report of a host that gave none, or whose files did not all come. `own` is any that did.
std::string lost_report(const std::string& host, const RunPlace& place, const std::string& why,
                        std::string_view own = {});

constexpr std::string_view merged_format = "kpack-merged-report";

}  // namespace kpack
