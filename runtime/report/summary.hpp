// The console's last words: failures, flaky tests, the slowest, reasons for skips, and the tally.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "report/record.hpp"
#include "report/terminal.hpp"

namespace kpack {

using Say = std::function<void(const std::string& line, Colour colour)>;

// `slowest` is how many times to show, or 0 for all.
void summarise(const Record& record, std::optional<std::size_t> slowest, const Say& say);

// "suite::Case [GPU 1]", under --each-gpu.
std::string with_copy(const std::string& id, const std::string& copy);
// "PASSED", "TIMED OUT".
std::string label_of(Outcome outcome);
Colour colour_of(const Tally& tally);
// Its output and its message. They are indented, so that nothing a test printed can pass for a
// line of ours.
std::string details_of(const CaseResult& result);

}  // namespace kpack
