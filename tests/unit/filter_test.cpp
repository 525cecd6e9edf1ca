// Each filter is written out as the adapters do it, and is then applied as its framework would.
#include "frameworks/filter.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <set>

#include "base/user_input.hpp"

namespace kpack {
namespace {

std::string glob_for(const std::string& key) {
  return replace_all(replace_all(key, "*", "?"), ",", "?");
}

std::string spec_for(const std::string& key) {
  return key;
}

constexpr FilterLimits globs{SIZE_MAX, FilterSyntax::globs, glob_for};
constexpr FilterLimits specs{SIZE_MAX, FilterSyntax::specs, spec_for};

// Catch2's WildcardPattern.
bool catch2_matches(const std::string& piece, const std::string& name) {
  std::string pattern = lower_case(trim(piece));
  const std::string text = lower_case(trim(name));
  const bool before = pattern.starts_with('*');
  if (before) pattern.erase(0, 1);
  const bool after = pattern.ends_with('*');
  if (after) pattern.pop_back();
  if (before) return after ? contains(text, pattern) : text.ends_with(pattern);
  return after ? text.starts_with(pattern) : text == pattern;
}

// Whether the filter's patterns, without its names, select the case `name`.
bool selects(const CaseFilter& filter, FilterLimits limits, const std::string& name) {
  if (limits.syntax == FilterSyntax::globs) {
    const auto matches = [&](const std::string& glob) { return matches_wildcards(glob, name); };
    return std::ranges::any_of(filter.patterns, matches, &Pattern::wanted) &&
           std::ranges::none_of(unwanted_globs(filter, limits), matches);
  }
  const auto matches = [&](const std::string& piece) { return catch2_matches(piece, name); };
  return std::ranges::none_of(filter.ruled_out, matches) &&
         std::ranges::any_of(filter.patterns, [&](const Pattern& pattern) {
           return std::ranges::all_of(pieces_of(pattern.wanted), matches) &&
                  std::ranges::none_of(pattern.unless, matches);
         });
}

using IsWanted = std::function<bool(const std::string&)>;

// Plans the filter for the `names` that are wanted, and checks it against each name.
CaseFilter checked_filter(const Strings& names, const IsWanted& is_wanted, const Strings& keywords,
                          FilterLimits limits) {
  std::vector<Case> cases;
  cases.reserve(names.size());
  for (const std::string& name : names) cases.push_back({name});
  Request request{.listed_keys = &names, .allows_patterns = true, .keywords = keywords};
  std::set<std::string> wanted_in_any_case;
  for (const Case& test : cases) {
    if (!is_wanted(test.name)) continue;
    request.cases.push_back(&test);
    wanted_in_any_case.insert(lower_case(trim(test.name)));
  }
  CaseFilter filter = plan_filter(request, limits);
  const std::set<const Case*> wanted(request.cases.begin(), request.cases.end());
  const std::set<const Case*> named(filter.cases.begin(), filter.cases.end());
  const Strings barred =
      limits.syntax == FilterSyntax::globs ? unwanted_globs(filter, limits) : Strings{};
  for (const Case& test : cases) {
    const std::string real = replace_all(test.name, "\\xE9", "\xE9");
    const auto bars = [&](const std::string& glob) { return matches_wildcards(glob, real); };
    const bool runs =
        named.contains(&test) ? std::ranges::none_of(barred, bars) : selects(filter, limits, real);
    // Catch2 cannot run a case without those whose names differ only in letter case.
    const bool may_come_along = limits.syntax == FilterSyntax::specs &&
                                wanted_in_any_case.contains(lower_case(trim(test.name)));
    EXPECT_TRUE(wanted.contains(&test) ? runs : !runs || may_come_along) << test.name;
  }
  EXPECT_FALSE(filter.leaves_cases_out);
  return filter;
}

std::size_t size_of(const CaseFilter& filter) {
  return filter.patterns.size() + filter.cases.size() + filter.ruled_out.size();
}

IsWanted has(const std::string& word) {
  return [word](const std::string& name) { return contains(lower_case(name), word); };
}

Strings gemm_names(std::size_t count) {
  const Strings types{"Float", "Half", "Int8"};
  Strings names;
  for (std::size_t at = 0; at < count; ++at)
    names.push_back("Gemm/" + std::to_string(at) + "/" + types[at % 3] + (at % 7 ? "" : "/large"));
  return names;
}

TEST(Filter, MakesAFewPatternsOfTheWordsOfAnExpression) {
  const Strings names = gemm_names(12000);
  const auto is_float = has("float");
  const auto is_large = has("large");
  const auto has_one = has("1");
  const std::vector<IsWanted> selections{
      is_float,
      [&](const auto& name) { return !is_large(name); },
      [&](const auto& name) { return is_float(name) && !is_large(name); },
      [&](const auto& name) { return is_float(name) || is_large(name); },
      [&](const auto& name) { return is_float(name) && has_one(name); },
      [&](const auto& name) { return !(is_float(name) && is_large(name)); }};
  for (const FilterLimits limits : {globs, specs}) {
    for (const IsWanted& is_wanted : selections)
      EXPECT_LE(size_of(checked_filter(names, is_wanted, {"float", "large", "1"}, limits)), 10U);
  }
}

TEST(Filter, NamesARangeOfNumberedCasesByPrefixes) {
  Strings names;
  for (int number = 0; number < 5000; ++number) names.push_back("A/" + std::to_string(number));
  std::mt19937 random(3);
  for (int round = 0; round < 6; ++round) {
    const std::size_t first = random() % 2000;
    const auto is_wanted = [&](const std::string& name) {
      return std::stoul(name.substr(2)) - first < 3000 && random() % 1000 != 0;
    };
    EXPECT_LT(size_of(checked_filter(names, is_wanted, {}, round % 2 ? globs : specs)), 1500U);
  }
}

TEST(Filter, GivesCatch2FewPatternsForAShard) {
  std::mt19937 random(4);
  const auto is_wanted = [&](const std::string& /*name*/) { return random() % 2 == 0; };
  EXPECT_LT(size_of(checked_filter(gemm_names(2400), is_wanted, {}, specs)), 200U);
}

TEST(Filter, UsesOnlyNamesWhereAPatternCouldReachAnUnlistedCase) {
  const Strings names = gemm_names(3000);
  std::vector<Case> cases(2000);
  Request request{.listed_keys = &names, .keywords = {"gemm"}};
  for (std::size_t at = 0; at < cases.size(); ++at)
    request.cases.push_back(&(cases[at] = {names[at]}));
  EXPECT_EQ(plan_filter(request, globs).cases, request.cases);
  EXPECT_TRUE(plan_filter(request, globs).patterns.empty());
}

// Returns a bit for each of `words`, which is set if `name` has that word.
unsigned row_for(const std::string& name, const Strings& words) {
  unsigned row = 0;
  for (const std::string& word : words) row = 2 * row + (has(word)(name) ? 1 : 0);
  return row;
}

// The names are made of few parts, so that many start or contain one another. Every fourth round
// has names with a byte that the framework spells as \xNN.
TEST(Filter, SelectsJustTheWantedCasesWhateverTheirNames) {
  const Strings parts{"a", "A", "b", "ab", "e9", "1", "/", " ", ",", "*", "?", "[", "\\xE9"};
  std::size_t patterns = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto part = [&](std::size_t among) { return parts[random() % among]; };
    std::set<std::string> unique;
    while (unique.size() < 2200) {
      std::string name = part(4);
      for (std::size_t left = random() % 7; left > 0; --left)
        name += part(random() % 8 != 0 ? 7 : parts.size() - (seed % 4 == 3 ? 0 : 1));
      unique.insert(name);
    }
    const Strings words{lower_case(part(7)), lower_case(part(9)), lower_case(part(9))};
    std::size_t table = random();  // The expression, as a table of its values. Most are true.
    table |= random();
    const std::size_t one_in = seed % 3 == 0 ? 300 : SIZE_MAX;
    const auto is_wanted = [&](const std::string& name) {
      return ((table >> row_for(name, words) & 1U) != 0) != (random() % one_in == 0);
    };
    for (const FilterLimits limits : {globs, specs}) {
      patterns +=
          checked_filter({unique.begin(), unique.end()}, is_wanted, words, limits).patterns.size();
    }
  }
  EXPECT_GT(patterns, 100U);
}

}  // namespace
}  // namespace kpack
