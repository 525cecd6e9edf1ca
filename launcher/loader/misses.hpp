#pragma once

#include <span>
#include <string_view>

#include "base/miss.hpp"

namespace kpack::loader {

// Tells the runner of a miss: see base/miss.hpp. The path is `start` followed by `rest`.
void report_miss(MissKind kind, std::string_view start, std::string_view rest = {});

// Reads the start of /proc/PROCESS/NAME into `text`, as a C string. Returns false if it cannot.
bool read_process_file(long process, const char* name, std::span<char> text);
// Returns the number that follows `label` in /proc/PROCESS/status, or 0.
long status_number(long process, std::string_view label);
// Returns the ancestor of this process that is a child of `runner`, or 0.
long ancestor_below(long runner);

}  // namespace kpack::loader
