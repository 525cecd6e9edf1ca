#pragma once

#include "report/comparison.hpp"
#include "report/record.hpp"
#include "report/report_file.hpp"
#include "report/results.hpp"

namespace kpack {

// Writes `all` to `file` as one HTML page that needs no network. The script is in report/page/.
void write_page(const Results& all, const std::vector<Comparison>& comparisons, ReportFile& file);
void write_html(const Record& record, ReportFile& file);

}  // namespace kpack
