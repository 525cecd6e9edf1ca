#include "frameworks/gtest_report.hpp"

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <unordered_map>

#include "base/format.hpp"
#include "frameworks/excerpt.hpp"

namespace kpack {
namespace {

// A case that never began has the Unix epoch as its start, written in the local time zone. In 1970
// every zone was offset by whole minutes, except Liberia's, which had 30 seconds more.
bool never_began(std::string_view timestamp) {
  return (timestamp.starts_with("1970-01-01") || timestamp.starts_with("1969-12-31")) &&
         matches_any({"*:[03]0.000", "*:[03]0"}, std::string(timestamp));
}

// The first line of the message is the file and line of the skip, and the rest is the reason.
std::string skip_reason(const pugi::xml_node& test) {
  const std::string_view message = test.child("skipped").attribute("message").value();
  const auto newline = message.find('\n');
  const auto reason = newline == std::string_view::npos ? "" : trim(message.substr(newline));
  return std::string(reason.empty() ? "no reason given" : reason);
}

std::string failures_of(const pugi::xml_node& test) {
  Excerpt text;
  for (const pugi::xml_node& failure : test.children("failure")) {
    text.add(trim(failure.attribute("message").value()));
    text.add("\n");
  }
  for (const auto& [attribute, name] :
       {std::pair{"type_param", "TypeParam"}, {"value_param", "GetParam()"}}) {
    const std::string value = test.attribute(attribute).value();
    if (!value.empty()) text.add(sformat("where {} = {}\n", name, value));
  }
  return std::string(trim(text.text()));
}

CaseResult read_case(const std::string& fixture, const pugi::xml_node& test) {
  const std::string name = test.attribute("name").value();
  const std::string_view verdict = test.attribute("result").value();
  CaseResult result{.name = name.empty() ? "" : fixture + "." + name,
                    .outcome = Outcome::passed,
                    .seconds = test.attribute("time").as_double()};
  if (!test.child("failure").empty()) {
    result.outcome = Outcome::failed;
    result.message = failures_of(test);
  } else if (std::string_view(test.attribute("status").value()) == "notrun") {
    result.outcome = Outcome::skipped;
    result.message = "disabled";
    result.began = false;
  } else if (!name.empty() && never_began(test.attribute("timestamp").value())) {
    result.outcome = Outcome::not_run;
    result.began = false;
  } else if (test.attribute("status").empty()) {
    result.outcome = Outcome::failed;
    result.message = "the program listed it, and did not run it";
    result.began = false;
  } else if (verdict == "skipped" || !test.child("skipped").empty()) {
    result.outcome = Outcome::skipped;
    result.message = skip_reason(test);
  }
  return result;
}

// The test suite under which GoogleTest reports a failure of the global environment.
constexpr const char* global_fixture = "NonTestSuiteFailure";

// The results of set-ups and tear-downs, by test suite.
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

// Returns the set-up that kept the cases of `fixture` from beginning, or set_ups.end().
SetUps::const_iterator cause_for(const std::string& fixture, const SetUps& set_ups) {
  const auto own = set_ups.find(fixture);
  return own != set_ups.end() ? own : set_ups.find(global_fixture);
}

CaseResult skipped_unbegun(const std::string& fixture, const GtestConsole& console) {
  const std::string reason = console.reason_for_skip(fixture);
  return {"", Outcome::skipped,
          reason.empty() ? "by the set-up of its test suite or its global environment" : reason};
}

void adopt(const CaseResult& verdict, CaseResult& result) {
  result.outcome = verdict.outcome;
  result.message = (is_failure(verdict.outcome) ? "it never began: " : "") + verdict.message;
}

void keep_worst(CaseResult result, std::unordered_map<std::string, std::size_t>& places,
                std::vector<CaseResult>& results) {
  const auto [place, is_new] = places.emplace(result.name, results.size());
  if (is_new) results.emplace_back().outcome = Outcome::passed;
  CaseResult& worst = results[place->second];
  if (result.outcome >= worst.outcome) worst = std::move(result);
}

// With --gtest_repeat, the report has only the last round.
void add_from_console(std::vector<GtestCase>& cases, const GtestConsole& console) {
  for (auto& [fixture, result] : cases) {
    const CaseResult* seen = console.result_of(result.name);
    if (seen == nullptr) continue;
    if (is_failure(result.outcome)) {
      result.output = seen->output;
    } else if (is_failure(seen->outcome)) {
      result = *seen;
    }
  }
}

// Tells whether a failure may have come before a case. The report is not in the order of a shuffled
// run, so only the console can rule that out.
class EarlierFailures {
 public:
  EarlierFailures(const std::vector<GtestCase>& cases, const SetUps& set_ups,
                  const GtestConsole& console)
      : console_(console),
        in_cases_(std::any_of(cases.begin(), cases.end(),
                              [](const auto& test) { return is_failure(test.result.outcome); })),
        in_set_ups_(std::any_of(set_ups.begin(), set_ups.end(),
                                [](const auto& each) { return is_failure(each.second.outcome); })),
        first_(std::find_if(console.ended().begin(), console.ended().end(),
                            [](const auto& seen) { return is_failure(seen.outcome); }) -
               console.ended().begin()) {}

  [[nodiscard]] bool may_precede(const std::string& name) const {
    const CaseResult* seen = console_.result_of(name);
    return in_set_ups_ ||
           (in_cases_ && (seen == nullptr || seen - console_.ended().data() > first_));
  }

 private:
  const GtestConsole& console_;
  bool in_cases_;
  bool in_set_ups_;
  std::ptrdiff_t first_;  // The first failure's place on the console.
};

}  // namespace

std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default,
                                    pugi::encoding_utf8) ||
      document.child("testsuites").empty()) {
    return std::nullopt;
  }
  std::vector<GtestCase> cases;
  for (const pugi::xml_node& suite : document.child("testsuites").children("testsuite")) {
    const std::string fixture = suite.attribute("name").value();
    for (const pugi::xml_node& test : suite.children("testcase")) {
      cases.push_back({fixture, read_case(fixture, test)});
    }
  }
  return cases;
}

Strings parse_gtest_console_list(std::string_view text) {
  Strings names;
  std::string fixture;
  for (const std::string& line : split(text, "\n")) {
    const Strings parts = words(line.substr(0, line.find("  # ")));
    if (parts.size() == 1 && line.starts_with("  ") && !fixture.empty()) {
      names.push_back(fixture + parts[0]);
    } else {
      fixture = parts.size() == 1 && parts[0].ends_with('.') ? parts[0] : "";
    }
  }
  return names;
}

std::vector<CaseResult> gtest_verdicts(std::vector<GtestCase> cases, const GtestConsole& console,
                                       const std::string& output) {
  const SetUps set_ups = take_set_ups(cases, console);
  add_from_console(cases, console);
  std::set<std::string> accounted_for;
  std::vector<CaseResult> results;
  std::unordered_map<std::string, std::size_t> places;  // Each name's index in `results`.
  bool case_failed = false;
  std::set<std::string> failed_before;  // Earlier fixtures whose set-up or tear-down failed.

  const EarlierFailures failures(cases, set_ups, console);
  for (auto& [fixture, result] : cases) {
    const auto cause = cause_for(fixture, set_ups);
    const bool set_up_failed = cause != set_ups.end() && is_failure(cause->second.outcome);
    const bool stopped = set_up_failed
                             ? case_failed || failed_before.size() > failed_before.count(fixture)
                             : failures.may_precede(result.name);
    if (result.outcome == Outcome::failed) {
      case_failed = true;
    } else if (result.outcome == Outcome::not_run && !stopped) {
      adopt(cause != set_ups.end() ? cause->second : skipped_unbegun(fixture, console), result);
      if (set_up_failed && accounted_for.insert(cause->first).second) result.output = output;
    }
    if (set_up_failed && cause->first == fixture) failed_before.insert(fixture);
    keep_worst(std::move(result), places, results);
  }
  for (auto [fixture, result] : set_ups) {
    if (!is_failure(result.outcome) || accounted_for.contains(fixture)) continue;
    result.output = output;
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace kpack
