// Plans the filter that tells a test program which cases to run.
//
// Naming each case costs the square of their number: GoogleTest copies its whole filter for every
// case that it runs, and Catch2 and doctest try every name on every case. So a large selection is
// expressed, where possible, as patterns. They are made from the words of -k and from the starts of
// the names, and each is tried on the program's list before it is used.
#pragma once

#include <string>
#include <vector>

#include "frameworks/framework.hpp"

namespace kpack {

enum class FilterSyntax {
  // That of GoogleTest and doctest. `*` and `?` are wildcards, and a pattern that excludes cases
  // holds for the whole filter.
  globs,
  // That of Catch2, which ignores letter case. A case must match each piece between a pattern's
  // stars, in any order. Each pattern has its own exclusions, which are of one piece each.
  specs,
};

struct FilterLimits {
  std::size_t most_bytes;
  FilterSyntax syntax = FilterSyntax::globs;
  // Returns `key` with a wildcard for each part that the filter's syntax cannot quote.
  std::string (*pattern_for)(const std::string& key) = nullptr;
};

struct Pattern {
  std::string wanted;
  Strings unless;  // Patterns for cases that `wanted` matches, and that must not run.
};

// What the filter of one process names.
struct CaseFilter {
  std::vector<Pattern> patterns;
  Cases cases;
  Strings excluded;               // The keys of unwanted cases that a wanted key would match.
  Strings ruled_out;              // Patterns that are among the `unless` of all `patterns`.
  bool leaves_cases_out = false;  // Some requested cases must wait for another process.

  [[nodiscard]] bool empty() const { return patterns.empty() && cases.empty(); }
  [[nodiscard]] bool is_one_case() const { return patterns.empty() && cases.size() == 1; }
};

// A case with a duplicate or a twin runs alone, so that its result can be told from the others'.
CaseFilter plan_filter(const Request& request, FilterLimits limits);

// For FilterSyntax::globs, returns the patterns that select cases and those that exclude cases.
Strings wanted_globs(const CaseFilter& filter, FilterLimits limits);
Strings unwanted_globs(const CaseFilter& filter, FilterLimits limits);
// For FilterSyntax::specs, returns each piece with the stars beside it: "a*" and "*b*" for "a*b*".
Strings pieces_of(std::string_view pattern);

// Returns the value for Request::listed_keys.
Strings keys_of(const std::vector<Case>& cases);

}  // namespace kpack
