#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// docs/reports.md gives the fields.
void write_json(const Record& record, ReportFile& file);

}  // namespace kpack
