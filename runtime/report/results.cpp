#include "report/results.hpp"

#include <array>
#include <set>

#include "report/record.hpp"

namespace kpack {
namespace {

// The properties of a machine that can explain a failure, from the most general to the most
// specific.
enum Trait { architecture, driver, model, glibc, host, card, trait_count };
constexpr std::size_t most_values_worth_naming = 3;

using TraitValues = std::array<std::string, trait_count>;

TraitValues values_of(const RunResults& run, const Result& result, const Texts& texts) {
  TraitValues values;
  const auto add = [&](Trait trait, const std::string& text) {
    if (!contains(values.at(trait), text))
      values.at(trait) += (values.at(trait).empty() ? "" : " + ") + text;
  };
  for (const std::size_t place : result.devices) {
    const RunDevice& device = run.devices.at(place);
    add(architecture, device.architecture);
    add(driver, device.driver.empty() ? "" : "driver " + device.driver);
    add(model, device.name);
  }
  add(glibc, run.glibc.empty() ? "hosts without glibc" : "glibc " + run.glibc);
  add(host, run.host);
  if (result.copy != 0) add(card, with_copy(run.host, texts[result.copy]));
  return values;
}

struct FailurePattern {
  std::array<std::set<std::string>, trait_count> failing;
  // Whether a passing run also has one of the failing values.
  std::array<bool, trait_count> is_shared{};
  bool any_pass = false;

  // Returns the traits that explain the failures with the fewest values, or "". A card is not named
  // if its host explains the failures as well.
  [[nodiscard]] std::string describe() const {
    for (std::size_t count = 1; any_pass && count <= most_values_worth_naming; ++count) {
      Strings parts;
      for (std::size_t trait = 0; trait < trait_count; ++trait) {
        const auto& values = failing.at(trait);
        if (is_shared.at(trait) || values.contains("") || values.size() != count) continue;
        if (trait == card && !is_shared[host] && failing[host].size() == count) continue;
        parts.push_back(join({values.begin(), values.end()}, " or "));
      }
      if (!parts.empty()) return "only on " + join(parts, ", ");
    }
    return {};
  }
};

}  // namespace

Texts::Id Texts::add(std::string_view text) {
  if (text.empty() && !texts_.empty()) return 0;
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  return ids_[texts_.emplace_back(text)] = static_cast<Id>(ids_.size());
}

std::string repeat_pattern(std::string command, const std::string& id) {
  const std::string word = shell_quote(id);
  const auto at = command.find(" " + word);
  return at == std::string::npos ? command : command.replace(at + 1, word.size(), id_mark);
}

std::unordered_map<Texts::Id, std::string> find_patterns(const Results& all) {
  std::unordered_map<Texts::Id, FailurePattern> tests;
  const auto for_each = [&](const auto& visit) {
    for (const RunResults& run : all.runs) {
      for (const Result& result : run.results) visit(run, result);
    }
  };
  for_each([&](const RunResults& run, const Result& result) {
    if (!is_failure(result.outcome)) return;
    const TraitValues values = values_of(run, result, all.texts);
    for (std::size_t trait = 0; trait < trait_count; ++trait) {
      auto& failing = tests[result.id].failing.at(trait);
      if (failing.size() <= most_values_worth_naming) failing.insert(values.at(trait));
    }
  });
  for_each([&](const RunResults& run, const Result& result) {
    const auto test = result.outcome == Outcome::passed ? tests.find(result.id) : tests.end();
    if (test == tests.end()) return;
    const TraitValues values = values_of(run, result, all.texts);
    test->second.any_pass = true;
    for (std::size_t trait = 0; trait < trait_count; ++trait) {
      test->second.is_shared.at(trait) |= test->second.failing.at(trait).contains(values.at(trait));
    }
  });
  std::unordered_map<Texts::Id, std::string> patterns;
  for (const auto& [id, pattern] : tests) {
    if (std::string text = pattern.describe(); !text.empty()) patterns[id] = std::move(text);
  }
  return patterns;
}

}  // namespace kpack
