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
// there. Otherwise only the console tells of it, as of the reason for a skip. After a failure, such
// a case is given as not run, and the next process will tell.
//
// Of cases that share a name, the worst result stands for all.
std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       const std::string& output);

}  // namespace kpack
