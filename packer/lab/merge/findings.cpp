#include "lab/merge/findings.hpp"

#include "report/summary.hpp"

namespace kpack {
namespace {

std::vector<Finding> find_all(const Results& all,
                              const std::function<bool(const Result&)>& is_wanted) {
  std::vector<Finding> findings;
  std::unordered_map<Texts::Id, std::size_t> places;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (!is_wanted(result)) continue;
      const auto [place, is_new] = places.emplace(result.id, findings.size());
      if (is_new) findings.push_back({.id = all.texts[result.id], .first = &result});
      findings[place->second].places.push_back(with_copy(run.label, all.texts[result.copy]));
    }
  }
  return findings;
}

}  // namespace

std::vector<Section> sections_of(const Results& all) {
  std::vector<Section> sections{
      {"Failed", "failed",
       find_all(all, [](const Result& result) { return is_failure(result.outcome); })},
      {"Flaky", "flaky", find_all(all, [](const Result& result) { return result.flaky; })}};
  auto patterns = find_patterns(all);
  for (Finding& finding : sections.front().findings) finding.pattern = patterns[finding.first->id];
  if (!all.has_baseline) return sections;
  const auto changed = [&](Change change) {
    return find_all(all, [change](const Result& result) { return result.change == change; });
  };
  sections.push_back({"Newly failing", "newly_failing", changed(Change::newly_fails)});
  sections.push_back({"Fixed", "fixed", changed(Change::fixed)});
  sections.push_back({"Slower", "slower", changed(Change::slower)});
  return sections;
}

std::string repeat_command(const Result& result, const Texts& texts) {
  return replace_all(texts[result.repeat], id_mark, shell_quote(texts[result.id]));
}

}  // namespace kpack
