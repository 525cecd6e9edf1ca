#pragma once

#include "report/record.hpp"
#include "report/report_file.hpp"
#include "report/results.hpp"

namespace kpack {

// One page that needs no network. Its script is in report/page/.
void write_page(const Results& all, ReportFile& file);
void write_html(const Record& record, ReportFile& file);

}  // namespace kpack
