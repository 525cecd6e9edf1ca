// JUnit XML, with Maven Surefire's elements for retries.
#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

struct JunitCase {
  CaseResult result;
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

// It is given the suites twice, as their totals come first, and holds one at a time.
using JunitSuites = std::function<void(const std::function<void(const JunitSuite&)>&)>;
void write_junit_suites(const JunitSuites& suites, ReportFile& file);

void write_junit(const Record& record, ReportFile& file);

// A test's name within its suite.
std::string junit_name(const std::string& id, const std::string& suite, const std::string& name);

}  // namespace kpack
