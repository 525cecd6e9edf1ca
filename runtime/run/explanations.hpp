// Results, with their messages, for what a process left without a verdict of its own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frameworks/framework.hpp"

namespace kpack {

// A failure that says how the process ended, and `when`, which starts with a space.
CaseResult blame(std::string name, const Findings& findings, std::string_view when);
CaseResult no_tests(const Findings& findings);

bool asks_to_skip(const Findings& findings);
CaseResult skip(const Findings& findings);

// The one result for all its cases, of a process whose early end no smaller batch would explain.
std::optional<CaseResult> result_for_all(const Findings& findings, std::size_t cases);

}  // namespace kpack
