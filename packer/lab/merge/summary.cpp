#include "lab/merge/summary.hpp"

#include <algorithm>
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

bool has_only_waited(const RunFigure& figure, const RunResults& run, const Texts& texts) {
  if (figure.change != FigureChange::slower || texts[figure.name] != "real_time") return false;
  return std::any_of(std::ranges::lower_bound(run.figures, figure.result, {}, &RunFigure::result),
                     std::ranges::upper_bound(run.figures, figure.result, {}, &RunFigure::result),
                     [&](const RunFigure& other) {
                       return texts[other.name] == "cpu_time" &&
                              other.change == FigureChange::steady;
                     });
}

std::vector<ListedFigure> list_figures(const Results& all,
                                       const std::function<bool(const RunFigure&)>& is_wanted) {
  std::vector<ListedFigure> figures;
  for (const RunResults& run : all.runs) {
    for (const RunFigure& figure : run.figures) {
      if (!is_wanted(figure)) continue;
      const Result& result = run.results[figure.result];
      figures.push_back({result.id, with_copy(run.label, all.texts[result.copy]), &figure,
                         has_only_waited(figure, run, all.texts)});
    }
  }
  std::ranges::stable_sort(figures, std::greater{},
                           [](const ListedFigure& listed) { return listed.figure->slowdown(); });
  return figures;
}

bool lacks_spread(const RunFigure& figure) {
  return figure.was_judged() && figure.before &&
         std::min(figure.now.samples, figure.before->samples) == 1;
}

std::vector<FigureSection> list_figure_sections(const Results& all) {
  const auto changed = [&](FigureChange change) {
    return list_figures(all, [change](const RunFigure& figure) { return figure.change == change; });
  };
  std::vector<ListedFigure> vanished;
  vanished.reserve(all.vanished_figures.size());
  for (const auto& [id, host, figure] : all.vanished_figures)
    vanished.push_back({id, host, &figure});
  return {{"Slower figures", "slower", false, changed(FigureChange::slower)},
          {"Figures that may be slower, but are too noisy to tell", "within_noise", false,
           changed(FigureChange::within_noise)},
          {"Figures that were measured only once, now or in the baseline", "without_spread", true,
           list_figures(all, lacks_spread)},
          {"Figures that the baseline lacks for like hardware", "unmatched", true,
           changed(FigureChange::unmatched)},
          {"Figures that only the baseline has", "vanished", true, std::move(vanished)}};
}

}  // namespace

std::string ListedFigure::describe(const Texts& texts) const {
  std::string text = figure->describe(texts);
  if (figure->change < FigureChange::within_noise) return text;
  if (only_waited) text += "; cpu_time held, so the code waits longer or the machine was busy";
  if (figure->margin == 0) return text + "; no noise was measured";
  return text + "; noise explains up to " + describe_quantity(figure->margin, texts[figure->unit]);
}

std::string ListedFigure::line(const Texts& texts) const {
  return sformat("{} {}, on {} with {}: {}", texts[id], texts[figure->name], where,
                 texts[figure->hardware], describe(texts));
}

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
  figure_sections = list_figure_sections(all);
}

}  // namespace kpack
