#include "frameworks/gtest_output.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <pugixml.hpp>
#include <utility>

#include "base/format.hpp"

namespace kpack {

namespace {

constexpr std::size_t longest_line = std::size_t{64} * 1024;

constexpr std::string_view run_marker = "[ RUN      ] ";
constexpr std::string_view failed_marker = "[  FAILED  ] ";
constexpr std::array<std::pair<std::string_view, Outcome>, 3> end_markers{{
    {"[       OK ] ", Outcome::passed},
    {failed_marker, Outcome::failed},
    {"[  SKIPPED ] ", Outcome::skipped},
}};

// A marker need not start its line, since a test's own output may lack its last newline.
// The name may be followed by the case's time, its parameter, or the name of a failed set-up.
std::string_view name_after(std::string_view marker, std::string_view line) {
  const auto at = line.rfind(marker);
  if (at == std::string_view::npos) return {};
  line = trim(line.substr(at + marker.size()));
  if (line.ends_with(" ms)")) line = line.substr(0, line.rfind(" ("));
  return line.substr(0, std::min(line.find(", where "), line.find(": SetUpTestSuite")));
}

}  // namespace

void GtestConsole::read(std::string_view output) {
  for (auto end = output.find('\n'); end != std::string_view::npos; end = output.find('\n')) {
    partial_line_ += output.substr(0, end + 1);
    read_line(partial_line_);
    partial_line_.clear();
    output.remove_prefix(end + 1);
  }
  partial_line_ += output;
  if (partial_line_.size() > 2 * longest_line) {  // Keep the end, where a marker would be.
    const std::size_t excess = partial_line_.size() - longest_line;
    if (!current_.empty()) output_.add(std::string_view(partial_line_).substr(0, excess));
    partial_line_.erase(0, excess);
  }
}

void GtestConsole::read_line(std::string_view line) {
  if (!current_.empty()) return read_line_of_case(line);

  if (const std::string_view name = name_after(run_marker, line); !name.empty()) {
    stage_ = Stage::cases;
    said_before_.try_emplace(std::string(name.substr(0, name.find('.'))), last_said_);
    current_ = name;
    ++cases_begun_;
    began_ = std::chrono::steady_clock::now();
    output_ = {};
  } else if (contains(line, "[----------] ")) {
    if (stage_ == Stage::global_set_up) said_before_[""] = last_said_;
    last_said_.clear();
    stage_ = contains(line, "] Global test environment set-up")      ? Stage::global_set_up
             : contains(line, "] Global test environment tear-down") ? Stage::global_tear_down
                                                                     : Stage::cases;
  } else if (contains(line, "[==========] ") && contains(line, " ran.")) {
    stage_ = Stage::finished;
  } else if (contains(line, failed_marker)) {
    read_late_failure(line);
  } else if (!trim(line).empty()) {
    last_said_ = last_line_of(line);
  }
}

void GtestConsole::read_line_of_case(std::string_view line) {
  for (const auto& [marker, outcome] : end_markers) {
    if (name_after(marker, line) != current_) continue;
    CaseResult result{
        .name = std::exchange(current_, ""), .outcome = outcome, .seconds = seconds_since(began_)};
    if (outcome != Outcome::passed && kept_bytes_ < most_output_kept) {
      output_.add(line.substr(0, line.rfind(marker)));
      result.output = output_.text();
      kept_bytes_ += result.output.size();
    }
    return record(std::move(result));
  }
  output_.add(line);
}

// Reads a failure marker outside any case. If a case forged its end marker, the true marker comes
// later, and the summary names each failure again.
void GtestConsole::read_late_failure(std::string_view line) {
  const std::string name(name_after(failed_marker, line));
  if (contains(line, ": SetUpTestSuite or TearDownTestSuite")) {
    failed_fixtures_.insert(name);
  } else if (places_.contains(name)) {
    record({name, Outcome::failed});
  }
}

// If a case is repeated, its first failure stands.
void GtestConsole::record(CaseResult result) {
  if (is_failure(result.outcome)) result.message = "GoogleTest's console says that it failed";
  if (result.outcome == Outcome::skipped) result.message = last_line_of(result.output);
  const auto [place, is_new] = places_.add(result.name);
  if (!is_new && ended_[place].outcome == Outcome::failed) return;
  failures_ += is_failure(result.outcome) ? 1 : 0;
  (is_new ? ended_.emplace_back() : ended_[place]) = std::move(result);
}

void GtestConsole::correct(const std::vector<CaseResult>& known) {
  for (const CaseResult& result : known) {
    const bool is_verdict = result.outcome == Outcome::passed || is_failure(result.outcome);
    if (result.name.empty() || !result.began || !is_verdict) continue;
    const auto [place, is_new] = places_.add(result.name);
    (is_new ? ended_.emplace_back() : ended_[place]) = result;
  }
}

std::optional<CaseResult> GtestConsole::running() const {
  if (current_.empty()) return std::nullopt;
  Excerpt output = output_;
  output.add(partial_line_);
  return CaseResult{.name = current_, .output = output.text(), .seconds = seconds_since(began_)};
}

std::string GtestConsole::reason_for_skip(const std::string& fixture) const {
  const auto said = said_before_.find(ended_.empty() ? "" : fixture);
  return said != said_before_.end() ? said->second : "";
}

const CaseResult* GtestConsole::result_of(const std::string& name) const {
  const auto place = places_.find(name);
  return place ? &ended_[*place] : nullptr;
}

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

// Adds what RecordProperty has put on `node`. Depending on the version and on the kind of node,
// that is child elements, or attributes beside GoogleTest's own.
void add_properties(const pugi::xml_node& node, std::vector<Property>& properties) {
  static constexpr std::array<std::string_view, 14> own{
      "name",      "file",  "line",     "status",   "result",  "time",   "timestamp",
      "classname", "tests", "failures", "disabled", "skipped", "errors", "random_seed"};
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    if (!contains(own, std::string_view(attribute.name())))
      properties.push_back({attribute.name(), attribute.value()});
  }
  for (const pugi::xml_node& property : node.child("properties").children("property"))
    properties.push_back({property.attribute("name").value(), property.attribute("value").value()});
}

CaseResult read_case(const std::string& fixture, const pugi::xml_node& test) {
  const std::string_view name = test.attribute("name").value();
  const std::string_view verdict = test.attribute("result").value();
  CaseResult result{.outcome = Outcome::passed,
                    .seconds = test.attribute("time").as_double(),
                    .details = {test.attribute("file").value(), test.attribute("line").as_uint()}};
  if (!name.empty()) {
    result.name.reserve(fixture.size() + 1 + name.size());
    result.name.append(fixture).append(1, '.').append(name);
  }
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

CaseResult skipped_unbegun(const std::string& fixture, const GtestConsole& console) {
  const std::string reason = console.reason_for_skip(fixture);
  return {"", Outcome::skipped,
          reason.empty() ? "by the set-up of its test suite or its global environment" : reason};
}

void adopt(const CaseResult& verdict, CaseResult& result) {
  result.outcome = verdict.outcome;
  result.message = (is_failure(verdict.outcome) ? "it never began: " : "") + verdict.message;
}

// With --gtest_repeat, the report has only the last round.
void add_from_console(std::vector<GtestCase>& cases, const GtestConsole& console) {
  const bool saw_failure = std::ranges::any_of(console.ended(), is_failure, &CaseResult::outcome);
  for (auto& [fixture, result] : cases) {
    if (!saw_failure && !is_failure(result.outcome)) continue;
    const CaseResult* seen = console.result_of(result.name);
    if (seen == nullptr) continue;
    if (is_failure(result.outcome)) {
      result.output = seen->output;
    } else if (is_failure(seen->outcome)) {
      Details details = std::move(result.details);
      (result = *seen).details = std::move(details);
    }
  }
}

// Returns a function that tells whether a failure may have come before a named case. The report is
// not in the order of a shuffled run, so only the console can rule that out.
auto find_earlier_failures(const std::vector<GtestCase>& cases, const SetUps& set_ups,
                           const GtestConsole& console) {
  const auto failed = [](const CaseResult& result) { return is_failure(result.outcome); };
  const bool in_cases = std::ranges::any_of(cases, failed, &GtestCase::result);
  const bool in_set_ups = std::ranges::any_of(set_ups, failed, &SetUps::value_type::second);
  const CaseResult* first = std::to_address(std::ranges::find_if(console.ended(), failed));
  return [=, &console](const std::string& name) {
    if (in_set_ups || !in_cases) return in_set_ups;
    const CaseResult* seen = console.result_of(name);
    return seen == nullptr || seen > first;
  };
}

}  // namespace

void keep_worst(CaseResult&& result, NameIndex& places, std::vector<CaseResult>& results) {
  const auto [place, is_new] = places.add(result.name);
  if (is_new) {
    results.push_back(std::move(result));
  } else if (result.outcome >= results[place].outcome) {
    results[place] = std::move(result);
  }
}

std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default,
                                    pugi::encoding_utf8) ||
      document.child("testsuites").empty()) {
    return std::nullopt;
  }
  std::size_t count = 0;
  for (const pugi::xml_node& suite : document.child("testsuites"))
    count += static_cast<std::size_t>(std::distance(suite.begin(), suite.end()));
  std::vector<GtestCase> cases;
  cases.reserve(count);
  for (const pugi::xml_node& suite : document.child("testsuites").children("testsuite")) {
    const std::string fixture = suite.attribute("name").value();
    std::vector<Property> shared;  // What the program and the test suite recorded.
    add_properties(suite.parent(), shared);
    add_properties(suite, shared);
    for (const pugi::xml_node& test : suite.children("testcase")) {
      cases.push_back({fixture, read_case(fixture, test)});
      add_properties(test, cases.back().result.details.properties = shared);
    }
  }
  return cases;
}

std::size_t count_in_gtest_list(std::string_view xml) {
  constexpr std::string_view mark = "<testsuites tests=\"";
  const std::size_t at = xml.find(mark);
  if (at == std::string_view::npos) return 0;
  xml.remove_prefix(at + mark.size());
  return whole_number(xml.substr(0, xml.find('"'))).value_or(0);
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
  results.reserve(cases.size() + set_ups.size());
  NameIndex places(cases.size());  // Each name's index in `results`.
  bool case_failed = false;
  std::set<std::string> failed_before;  // Earlier fixtures whose set-up or tear-down failed.

  const auto global_set_up = set_ups.find(global_fixture);
  const auto may_follow_failure = find_earlier_failures(cases, set_ups, console);
  for (auto& [fixture, result] : cases) {
    // The set-up that kept this fixture's cases from beginning, if any did.
    const auto cause = set_ups.contains(fixture) ? set_ups.find(fixture) : global_set_up;
    const bool set_up_failed = cause != set_ups.end() && is_failure(cause->second.outcome);
    const bool stopped = set_up_failed
                             ? case_failed || failed_before.size() > failed_before.count(fixture)
                             : may_follow_failure(result.name);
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
