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

struct ListedFigure {
  Texts::Id id = 0;
  std::string where;  // The run and the device, or the baseline's host for a figure that vanished.
  const RunFigure* figure = nullptr;
  bool only_waited = false;  // The figure is a real time that grew while the CPU time did not.

  // Such as "1.3 ms ± 1.0%, from 1 ms ± 0.8%: 30.0% slower; noise explains up to 26 µs".
  [[nodiscard]] std::string describe(const Texts& texts) const;
  // The test, the figure's name, the place and the hardware, and then describe().
  [[nodiscard]] std::string line(const Texts& texts) const;
};

struct FigureSection {
  const char* title;
  const char* json_key;
  // The list tells what --fail-slower could not judge well. Without that flag, only the JSON has
  // it.
  bool is_caveat = false;
  std::vector<ListedFigure> figures;
};

struct Summary {
  explicit Summary(const Results& all);

  std::vector<Comparison> comparisons;
  // The failed and the flaky tests and, with a baseline, the tests with each kind of change.
  std::vector<SummarySection> sections;
  // Empty without a baseline. The first has the slower figures, the worst first.
  std::vector<FigureSection> figure_sections;
};

}  // namespace kpack
