// Reads the tests' times from a JSON report, for --balance.
#pragma once

#include <string>
#include <vector>

#include "run/shards.hpp"

namespace kpack {

// Takes the report of a run or of a merge, and returns one time for each id, sorted by id. Where a
// test ran several times, that is the mean. Throws Fault::usage.
std::vector<EarlierTime> read_earlier_times(const std::string& path);

// Returns a small text from which read_earlier_times() gets `times` again.
std::string encode_earlier_times(const std::vector<EarlierTime>& times);

}  // namespace kpack
