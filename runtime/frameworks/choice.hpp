// Naming each case in a filter costs the square of their number: GoogleTest copies its whole filter
// for every case that it runs, and the others try every name on every case. So a large choice is
// put, as far as it can be, as prefixes that no other listed case has.
#pragma once

#include "frameworks/framework.hpp"

namespace kpack {

struct Prefix {
  std::string text;
  std::string rest;  // "*", or a "?" for each further byte.
};

// What the filter of one process is to name.
struct Choice {
  std::vector<Prefix> prefixes;
  Cases cases;
  bool left_some = false;  // For another process.

  [[nodiscard]] bool empty() const { return prefixes.empty() && cases.empty(); }
  [[nodiscard]] bool is_one_case() const { return prefixes.empty() && cases.size() == 1; }
};

struct FilterLimits {
  std::size_t most_bytes;
  bool has_question_mark;
};

// A duplicate_index runs alone, so that it can be told from the others of its name.
Choice choose(const Request& request, FilterLimits limits);

// For Request::listed_keys.
Strings sorted_keys(const std::vector<Case>& cases);

}  // namespace kpack
