#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// Writes the report that GoogleTest writes for --gtest_output=json, with all of the bundle's tests.
void write_gtest_json(const Record& record, ReportFile& file);

}  // namespace kpack
