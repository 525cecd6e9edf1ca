// JUnit XML, with Maven Surefire's elements for retries.
#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// The two forms differ only in where a case's source and properties go.
enum class JunitForm {
  // Valid by Jenkins's schema, junit-10.xsd, which allows properties only in a suite. There they
  // have names such as "CASE/gflops", and the source is "CASE/file" and "CASE/line".
  jenkins,
  // As GoogleTest writes: a case has the attributes `file` and `line`, and its own properties.
  gtest
};

struct JunitCase {
  CaseResult result;  // Its files are those of all attempts.
  bool flaky = false;
  std::string repeat;
  Strings devices;
  std::vector<CaseResult> other_failures;
};

struct JunitSuite {
  std::string name;
  std::string host;
  std::string started;
  double seconds = 0;
  std::vector<JunitCase> cases;
};

// A function that passes each suite in turn to its callback. write_junit_suites() calls it twice,
// because the totals come first in the file and only one suite is in memory at a time.
using JunitSuites = std::function<void(const std::function<void(const JunitSuite&)>&)>;
void write_junit_suites(const JunitSuites& suites, JunitForm form, ReportFile& file);

void write_junit(const Record& record, JunitForm form, ReportFile& file);

// Returns the name that JUnit shows for the test `id`, which is the case `name` of `suite`.
std::string junit_name(const std::string& id, const std::string& suite, const std::string& name);

}  // namespace kpack
