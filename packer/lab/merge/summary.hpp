// The lists of tests that the console, the Markdown and the JSON of a merge all give.
#pragma once

#include <string>
#include <vector>

#include "report/comparison.hpp"
#include "report/results.hpp"

namespace kpack {

// The console and the Markdown name this many tests of each kind.
constexpr std::size_t most_named = 50;

struct ListedTest {
  std::string id;
  Strings labels;                 // The runs and devices on which the test had the listed result.
  std::string pattern;            // See Comparison::pattern.
  const Result* first = nullptr;  // Null for a test that vanished.

  // Such as "on a, b" or "only on sm_90".
  [[nodiscard]] std::string describe_where() const;
};

struct SummarySection {
  const char* title;
  const char* json_key;
  std::vector<ListedTest> tests;
};

struct Summary {
  explicit Summary(const Results& all);

  std::vector<Comparison> comparisons;
  // The failed and the flaky tests and, with a baseline, the tests with each kind of change.
  std::vector<SummarySection> sections;
};

}  // namespace kpack
