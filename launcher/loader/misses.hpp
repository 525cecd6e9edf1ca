#pragma once

#include <string_view>

#include "base/miss.hpp"

namespace kpack::loader {

// Tells the runner of a miss: see base/miss.hpp. The path is `start` followed by `rest`.
void report_miss(MissKind kind, std::string_view start, std::string_view rest = {});

// Returns the number that follows `label` in /proc/PROCESS/status, or 0.
long status_number(long process, std::string_view label);

}  // namespace kpack::loader
