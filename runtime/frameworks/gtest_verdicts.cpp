#include "frameworks/gtest_verdicts.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "base/format.hpp"

namespace kpack {
namespace {

constexpr const char* global_fixture = "NonTestSuiteFailure";  // GoogleTest's name for it.

// What went on outside the cases, by fixture.
using SetUps = std::map<std::string, CaseResult>;

SetUps take_set_ups(std::vector<GtestCase>& cases, const GtestConsole& console) {
  SetUps set_ups;
  for (const auto& fixture : console.failed_fixtures()) {
    set_ups[fixture] = {"", Outcome::failed,
                        sformat("SetUpTestSuite or TearDownTestSuite of {} failed", fixture)};
  }
  for (const auto& [fixture, result] : cases) {
    if (result.name.empty()) set_ups[fixture] = result;
  }
  std::erase_if(cases, [](const GtestCase& test) { return test.result.name.empty(); });
  return set_ups;
}

// The set-up that kept a fixture's cases from beginning, or the end.
SetUps::const_iterator cause_for(const std::string& fixture, const SetUps& set_ups) {
  const auto own = set_ups.find(fixture);
  return own != set_ups.end() ? own : set_ups.find(global_fixture);
}

CaseResult skipped_unbegun(const std::string& fixture, const GtestConsole& console) {
  const std::string reason = console.reason_for_skip(fixture);
  return {"", Outcome::skipped,
          reason.empty() ? "by the set-up of its test suite or its global environment" : reason};
}

}  // namespace

std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       const std::string& output) {
  const SetUps set_ups = take_set_ups(cases, console);
  std::set<std::string> accounted_for;
  std::vector<CaseResult> results;
  std::unordered_map<std::string, std::size_t> places;  // In results.
  bool case_failed = false;
  std::set<std::string> failed_before;  // Fixtures, so far, whose set-up or tear-down failed.

  for (auto& [fixture, result] : cases) {
    const auto cause = cause_for(fixture, set_ups);
    const bool set_up_failed = cause != set_ups.end() && is_failure(cause->second.outcome);
    const bool stopped = case_failed || failed_before.size() > failed_before.count(fixture);
    if (result.outcome == Outcome::failed) {
      result.output = console.output_of(result.name);
      case_failed = true;
    } else if (result.outcome == Outcome::not_run && !stopped) {
      const CaseResult verdict =
          cause != set_ups.end() ? cause->second : skipped_unbegun(fixture, console);
      result.outcome = verdict.outcome;
      result.message = (set_up_failed ? "it never began: " : "") + verdict.message;
      if (set_up_failed && accounted_for.insert(cause->first).second) result.output = output;
    }
    if (set_up_failed && cause->first == fixture) failed_before.insert(fixture);
    const auto [place, is_new] = places.emplace(result.name, results.size());
    if (is_new) results.emplace_back().outcome = Outcome::passed;
    if (result.outcome >= results[place->second].outcome)
      results[place->second] = std::move(result);
  }
  for (auto [fixture, result] : set_ups) {
    if (!is_failure(result.outcome) || accounted_for.contains(fixture)) continue;
    result.output = output;
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace kpack
