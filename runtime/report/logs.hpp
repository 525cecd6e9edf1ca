#include "report/report_file.hpp"
