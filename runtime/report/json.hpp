#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// Writes `record` to `file` as JSON. docs/reports.md describes the fields.
void write_json(const Record& record, ReportFile& file);

}  // namespace kpack
