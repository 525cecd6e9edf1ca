#include "lab/merge/summary.hpp"

#include <functional>
#include <unordered_map>

#include "base/format.hpp"
#include "report/record.hpp"

namespace kpack {
namespace {

std::vector<ListedTest> list_tests(const Results& all,
                                   const std::function<bool(const Result&)>& is_wanted) {
  std::vector<ListedTest> tests;
  std::unordered_map<Texts::Id, std::size_t> index_by_id;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (!is_wanted(result)) continue;
      const auto [entry, is_new] = index_by_id.emplace(result.id, tests.size());
      if (is_new) tests.push_back({.id = all.texts[result.id], .first = &result});
      tests[entry->second].labels.push_back(with_copy(run.label, all.texts[result.copy]));
    }
  }
  return tests;
}

}  // namespace

std::string ListedTest::describe_where() const {
  if (first == nullptr) return "was on " + some_of(labels, 4);
  std::string text = pattern.empty() ? "on " + some_of(labels, 4) : pattern;
  if (first->change == Change::slower)
    text += sformat(": {:.1f} s, from {:.1f} s", first->seconds, first->seconds_before);
  return text;
}

Summary::Summary(const Results& all)
    : comparisons(compare_machines(all)),
      sections{{"Failed", "failed",
                list_tests(all, [](const Result& result) { return is_failure(result.outcome); })},
               {"Flaky", "flaky", list_tests(all, &Result::flaky)}} {
  std::unordered_map<Texts::Id, std::string_view> patterns;
  for (const Comparison& comparison : comparisons) {
    for (const Texts::Id test : comparison.tests) patterns[test] = comparison.pattern;
  }
  for (ListedTest& test : sections.front().tests) test.pattern = patterns[test.first->id];
  if (!all.has_baseline) return;
  const auto changed = [&](Change change) {
    return list_tests(all, [change](const Result& result) { return result.change == change; });
  };
  sections.push_back({"Newly failing", "newly_failing", changed(Change::newly_fails)});
  sections.push_back({"Newly skipped", "newly_skipped", changed(Change::newly_skips)});
  sections.push_back({"Vanished", "vanished", {}});
  for (const VanishedTest& test : all.vanished)
    sections.back().tests.push_back({all.texts[test.id], test.hosts});
  sections.push_back({"Fixed", "fixed", changed(Change::fixed)});
  sections.push_back({"Slower", "slower", changed(Change::slower)});
}

}  // namespace kpack
