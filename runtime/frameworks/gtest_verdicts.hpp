#pragma once

#include <string>
#include <vector>

#include "frameworks/gtest_console.hpp"
#include "frameworks/gtest_report.hpp"

namespace kpack {

// The results that a whole report stands for.
//
// A case that never began may have been kept from it by a failed set-up, by one that skipped, or
// by --gtest_fail_fast. The report shows all three alike. A failed set-up may have a nameless entry
// there. Otherwise only the console tells of it, as of the reason for a skip.
std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       bool stop_at_failure, const std::string& output);

}  // namespace kpack
