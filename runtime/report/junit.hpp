#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// JUnit XML, with Maven Surefire's elements for retries.
void write_junit(const Record& record, ReportFile& file);

}  // namespace kpack
