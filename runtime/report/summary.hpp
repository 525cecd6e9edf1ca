// The summary at the end of a run: failures, flaky and slow tests, reasons for skips, and totals.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "report/record.hpp"
#include "report/terminal.hpp"

namespace kpack {

using Say = std::function<void(const std::string& line, Colour colour)>;

// Passes each line of the summary of `record` to `say`. `slowest` is how many of the slowest tests
// to list, or 0 for all of them.
void summarise(const Record& record, std::optional<std::size_t> slowest, const Say& say);

// Returns `id` followed by any `copy`, as in "suite::Case [GPU 1]" under --each-gpu.
std::string with_copy(const std::string& id, const std::string& copy);
// Returns the console's label for `outcome`, such as "PASSED" or "TIMED OUT".
std::string label_of(Outcome outcome);
Colour colour_of(const Tally& tally);
// Returns the output and message of `result`, indented so that nothing a test printed can be
// mistaken for a line of kpack's.
std::string details_of(const CaseResult& result);

}  // namespace kpack
