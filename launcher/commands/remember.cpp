#include "commands/remember.hpp"

namespace kpack {

namespace {

bool has_failed(const History& history, const std::string& suite, const std::string& name) {
  const auto cases = history.find(suite);
  return cases != history.end() && cases->second.contains(name) && cases->second.at(name).failed;
}

}  // namespace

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
  const History earlier = history;
  History now;
  for (const auto& [key, suite] : record.suites) {
    const std::string& id = key.first;
    // Only a whole run can clear a fault of the program as a whole, or show that a case is gone.
    if (suite.summary.whole && suite.summary.tally.not_run == 0) history[id].clear();
    for (const CaseFinished& test : suite.cases) {
      const CaseResult& result = test.result;
      if (result.outcome == Outcome::not_run) continue;
      auto& entry = now[id][result.name];  // There is a result for each device of --each-gpu.
      entry.seconds = result.seconds;
      // A skip does not show that a failure has been mended.
      entry.failed |= result.outcome == Outcome::skipped ? has_failed(earlier, id, result.name)
                                                         : is_failure(result.outcome);
    }
  }
  for (auto& [id, cases] : now) {
    cases.merge(history[id]);
    history[id] = std::move(cases);
  }
}

}  // namespace kpack
