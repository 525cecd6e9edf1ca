// What a run takes from the history of its bundle, and what it adds.
#pragma once

#include "cache/history.hpp"
#include "report/record.hpp"

namespace kpack {

// Their ids.
Strings failures_in(const History& history);
void remember(const Record& record, History& history);

}  // namespace kpack
