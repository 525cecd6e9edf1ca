// Reads the XML file that GoogleTest writes as it exits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "frameworks/gtest_console.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

struct GtestCase {
  std::string fixture;  // What GoogleTest calls the test suite.
  // The name is "" for a failure outside any case. The outcome is not_run for a case that was
  // selected but never began, which GoogleTest calls skipped or even completed.
  CaseResult result;
};

// Returns nothing unless `xml` is a whole report. A list has the same form, without outcomes.
std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml);

// Before 1.8.1, GoogleTest lists only on its console.
Strings parse_gtest_console_list(std::string_view text);

// Returns the results of a finished run, from the `cases` of its report and from its console.
//
// A case never begins if a set-up failed, if a set-up skipped, or if --gtest_fail_fast stopped the
// run. The report shows all three alike. A failed set-up may have a nameless entry in the report.
// Otherwise only the console shows the failure, or the reason for a skip. If a failure may have
// come first, the case is returned as not run, and the next process decides it.
//
// Cases that share a name get one result, the worst.
std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       const std::string& output);

}  // namespace kpack
