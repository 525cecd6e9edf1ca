// Plans the filter that tells a test program which cases to run.
//
// Naming each case costs the square of their number: GoogleTest copies its whole filter for every
// case that it runs, and Catch2 and doctest try every name on every case. So a large selection is
// expressed, where possible, as prefixes that no unselected case has.
#pragma once

#include "frameworks/framework.hpp"

namespace kpack {

struct Prefix {
  std::string text;
  std::string rest;  // "*", or a "?" for each further byte.
};

// What the filter of one process names.
struct CaseFilter {
  std::vector<Prefix> prefixes;
  Cases cases;
  bool leaves_cases_out = false;  // Some requested cases must wait for another process.

  [[nodiscard]] bool empty() const { return prefixes.empty() && cases.empty(); }
  [[nodiscard]] bool is_one_case() const { return prefixes.empty() && cases.size() == 1; }
};

struct FilterLimits {
  std::size_t most_bytes;
  bool has_question_mark;  // The filter's syntax has `?` for any one byte.
};

// A case whose name is a duplicate runs alone, so that its result can be told from the others'.
CaseFilter plan_filter(const Request& request, FilterLimits limits);

// Returns the value for Request::listed_keys, which is empty if the cases are too few for prefixes.
Strings sorted_keys(const std::vector<Case>& cases);

}  // namespace kpack
