// Reads the XML file that GoogleTest writes as it exits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

struct GtestCase {
  std::string fixture;  // What GoogleTest calls the test suite.
  // Its name is "" for a failure outside any case. Its outcome is not_run for a case that was
  // selected but never began, which GoogleTest calls skipped or even completed.
  CaseResult result;
};

// Empty if the text is not a whole report. A list of tests has the same form, without outcomes.
std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml);

// Before 1.8.1, GoogleTest lists only on its console.
Strings parse_gtest_console_list(std::string_view text);

}  // namespace kpack
