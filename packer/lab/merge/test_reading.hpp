// Reads the tests of one run's report.
#pragma once

#include <mutex>

#include "lab/merge/strict_json.hpp"
#include "report/results.hpp"

namespace kpack {

// Adds the list `tests` to the results, the figures and the tally of `run`, whose host and devices
// must have been read. `mutex` guards `texts`. Throws if a test is malformed.
void read_tests(const Json& tests, RunResults& run, Texts& texts, std::mutex& mutex);

}  // namespace kpack
