// Results, with their messages, for what a process left without a verdict of its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frameworks/framework.hpp"

namespace kpack {

// A result that says how the process ended, and `when`, which starts with a space.
CaseResult blame(const ProcessReport& findings, std::string_view when);
// The same, for the case that was running.
CaseResult blame_running(const ProcessReport& findings);
CaseResult no_tests(const ProcessReport& findings);

bool asks_to_skip(const ProcessReport& findings);

// The one result for all its cases, of a process whose early end no smaller batch would explain.
std::optional<CaseResult> result_for_all(const ProcessReport& findings, std::size_t cases);

}  // namespace kpack
