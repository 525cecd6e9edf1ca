#include "report/gtest_json.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/format.hpp"
#include "report/junit.hpp"

namespace kpack {
namespace {

using nlohmann::json;

std::string duration_of(double seconds) {
  return sformat("{:.3f}s", seconds);
}

// The format has no errors, so a test that was not run is a failure, lest the report look green.
json describe(const CaseFinished& test) {
  const CaseResult& result = test.result;
  const Details& details = result.details;
  json object = json::object();
  for (const auto& [name, value] : details.properties) object[printable(name)] = printable(value);
  object.erase("failures");
  object["name"] = printable(junit_name(test.id(), test.suite, result.name));
  object["classname"] = printable(test.suite);
  if (!details.file.empty()) object["file"] = printable(details.file);
  if (details.line != 0) object["line"] = details.line;
  object["status"] = result.outcome == Outcome::not_run ? "NOTRUN" : "RUN";
  object["result"] = result.outcome == Outcome::skipped ? "SKIPPED" : "COMPLETED";
  object["time"] = duration_of(result.seconds);
  if (result.outcome == Outcome::passed || result.outcome == Outcome::skipped) return object;
  json& failure = object["failures"].emplace_back();
  failure["failure"] = printable(trim(result.message + "\n" + details.stacks));
  failure["type"] = to_string(result.outcome);
  return object;
}

// Writes an object with its totals, up to the opening bracket of its last member, `list`.
void begin_group(const std::string& name, const Tally& tally, double seconds, const Record& record,
                 std::string_view list, ReportFile& file) {
  json object;
  object["name"] = printable(name);
  object["tests"] = tally.total();
  object["failures"] = tally.failed + tally.not_run;
  object["disabled"] = object["errors"] = 0;
  object["timestamp"] = record.started + "Z";
  object["time"] = duration_of(seconds);
  std::string text = object.dump();
  text.pop_back();
  file.write(sformat("{},\"{}\":[", text, list));
}

}  // namespace

void write_gtest_json(const Record& record, ReportFile& file) {
  begin_group("AllTests", record.end.tally, record.end.seconds, record, "testsuites", file);
  const char* before_suite = "\n";
  for (const auto& [id, suite] : record.suites) {
    file.write(std::exchange(before_suite, ",\n"));
    begin_group(with_copy(id.first, id.second), suite.summary.tally, suite.summary.seconds, record,
                "testsuite", file);
    const char* before_case = "\n";
    for (const CaseFinished& test : suite.cases)
      file.write(std::exchange(before_case, ",\n") + describe(test).dump());
    file.write("]}");
  }
  file.write("]}\n");
}

}  // namespace kpack
