#include "remember.hpp"

namespace kpack {

Strings failures_in(const History& history) {
  Strings ids;
  for (const auto& [suite, cases] : history) {
    for (const auto& [name, result] : cases) {
      if (result.failed) ids.push_back(test_id(suite, name));
    }
  }
  return ids;
}

void remember(const Record& record, History& history) {
  for (const auto& [id, suite] : record.suites) {
    auto& cases = history[id];
    const auto earlier = cases;
    // Only a whole run can clear a fault of the program as a whole, or show that a case is gone.
    if (suite.summary.whole && suite.summary.tally.not_run == 0) cases.clear();
    for (const CaseFinished& test : suite.cases) {
      const CaseResult& result = test.result;
      if (result.outcome == Outcome::not_run) continue;
      // A skip does not show that a failure has been mended.
      const auto past =
          result.outcome == Outcome::skipped ? earlier.find(result.name) : earlier.end();
      const bool still_fails = past != earlier.end() && past->second.failed;
      cases[result.name] = {result.seconds, is_failure(result.outcome) || still_fails};
    }
  }
}

}  // namespace kpack
