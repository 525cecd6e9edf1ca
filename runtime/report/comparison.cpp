#include "report/comparison.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "report/record.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_values_in_pattern = 3;
constexpr std::size_t most_facts_in_pattern = 4;
constexpr const char* no_value = "none";

struct Fact {
  std::string name;
  std::string prefix;  // What a pattern says before the value, as in "driver 580.65".
  std::string value;   // Empty if the report is too old to tell.
};

// Where a result came from: a run, and the devices that the test could use.
struct Machine {
  std::string label;
  std::vector<Fact> facts;  // The same facts for every machine, in the order of a pattern.
  std::string host;
  std::string card;  // Empty without --each-gpu.
};

using Machines = std::vector<const Machine*>;

std::string of_devices(const RunResults& run, const Result& result, std::string RunDevice::*field) {
  std::set<std::string> values;
  for (const std::size_t place : result.devices) values.insert(run.devices.at(place).*field);
  values.erase("");
  return values.empty() ? no_value : join({values.begin(), values.end()}, " + ");
}

std::string of_library(const RunResults& run, const std::string& name) {
  if (!run.libraries) return {};
  return run.libraries->contains(name) ? run.libraries->at(name) : no_value;
}

// Makes each machine once, however many results it has.
class MachineTable {
 public:
  explicit MachineTable(const Results& all) : texts_(all.texts) {
    for (const RunResults& run : all.runs) {
      if (!run.libraries) continue;
      for (const auto& library : *run.libraries) libraries_.insert(library.first);
    }
  }

  const Machine* find(const RunResults& run, const Result& result) {
    const auto [entry, is_new] = machines_.try_emplace({&run, result.copy, result.devices});
    if (is_new) entry->second = describe(run, result);
    return &entry->second;
  }

 private:
  [[nodiscard]] Machine describe(const RunResults& run, const Result& result) const {
    std::vector<Fact> facts{
        {"GPU architecture", "", of_devices(run, result, &RunDevice::architecture)},
        {"GPU driver", "driver ", of_devices(run, result, &RunDevice::driver)},
        {"GPU model", "", of_devices(run, result, &RunDevice::name)},
        {"libc that ran", "", run.libc}};
    for (const auto& name : libraries_)
      facts.push_back({"Host's " + name, "", of_library(run, name)});
    facts.insert(facts.end(), {{"CPU instructions", "", run.cpu_level},
                               {"CPU model", "", run.cpu_model},
                               {"Host's glibc", "glibc ", run.glibc.empty() ? no_value : run.glibc},
                               {"Kernel", "kernel ", run.kernel},
                               {"Bundle", "bundle ", run.bundle_id.substr(0, 12)}});
    const std::string& copy = texts_[result.copy];
    return {with_copy(run.label, copy), std::move(facts), run.host,
            copy.empty() ? "" : with_copy(run.host, copy)};
  }

  const Texts& texts_;
  std::set<std::string> libraries_;
  std::map<std::tuple<const RunResults*, Texts::Id, std::vector<std::size_t>>, Machine> machines_;
};

struct Sides {
  Machines failing;
  Machines passing;

  bool operator<(const Sides& other) const {
    return std::tie(failing, passing) < std::tie(other.failing, other.passing);
  }

  // `value_of` gives one fact of a machine. A fact that some machine does not tell has no values.
  template <typename ValueOf>
  [[nodiscard]] Difference compare(const ValueOf& value_of) const {
    std::set<std::string_view> bad;
    std::set<std::string_view> good;
    for (const Machine* machine : failing) bad.insert(value_of(*machine));
    for (const Machine* machine : passing) good.insert(value_of(*machine));
    if (bad == good || bad.contains("") || good.contains("")) return {};
    const auto is_shared = [&](std::string_view value) { return good.contains(value); };
    return {"",
            {bad.begin(), bad.end()},
            {good.begin(), good.end()},
            std::ranges::none_of(bad, is_shared)};
  }
};

// Names the facts that explain the failures with the fewest values.
class Pattern {
 public:
  void offer(const Difference& difference, const std::string& prefix) {
    const std::size_t count = difference.failing.size();
    if (!difference.separates || count > fewest_ || contains(difference.failing, no_value)) return;
    if (count < std::exchange(fewest_, count)) parts_.clear();
    if (parts_.size() < most_facts_in_pattern)
      parts_.push_back(prefix + join(difference.failing, " or "));
  }

  [[nodiscard]] std::string text() const {
    return parts_.empty() ? "" : "only on " + join(parts_, ", ");
  }

 private:
  std::size_t fewest_ = most_values_in_pattern;
  Strings parts_;
};

Comparison compare(const Sides& sides) {
  Comparison comparison;
  for (const Machine* machine : sides.failing) comparison.fails_on.push_back(machine->label);
  for (const Machine* machine : sides.passing) comparison.passes_on.push_back(machine->label);
  Pattern pattern;
  const std::vector<Fact>& facts = sides.failing.front()->facts;
  for (std::size_t place = 0; place < facts.size(); ++place) {
    Difference difference = sides.compare(
        [&](const Machine& machine) -> const std::string& { return machine.facts[place].value; });
    if (difference.failing.empty()) continue;
    difference.fact = facts[place].name;
    pattern.offer(difference, facts[place].prefix);
    comparison.differences.push_back(std::move(difference));
  }
  std::stable_partition(comparison.differences.begin(), comparison.differences.end(),
                        std::mem_fn(&Difference::separates));
  const Difference hosts = sides.compare(std::mem_fn(&Machine::host));
  const Difference cards = sides.compare(std::mem_fn(&Machine::card));
  pattern.offer(hosts, "");
  // A card is not named if its host explains the failures as well.
  if (!hosts.separates || hosts.failing.size() != cards.failing.size()) pattern.offer(cards, "");
  comparison.pattern = pattern.text();
  return comparison;
}

}  // namespace

std::vector<Comparison> compare_machines(const Results& all) {
  MachineTable machines(all);
  std::unordered_map<Texts::Id, Sides> sides_by_test;
  std::vector<Texts::Id> failed;  // In the order of the reports.
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (!is_failure(result.outcome)) continue;
      Machines& failing = sides_by_test[result.id].failing;
      if (failing.empty()) failed.push_back(result.id);
      failing.push_back(machines.find(run, result));
    }
  }
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (result.outcome == Outcome::passed && sides_by_test.contains(result.id))
        sides_by_test[result.id].passing.push_back(machines.find(run, result));
    }
  }
  std::vector<Comparison> comparisons;
  std::map<Sides, std::size_t> places;
  for (const Texts::Id test : failed) {
    if (sides_by_test[test].passing.empty()) continue;
    const auto [entry, is_new] = places.emplace(std::move(sides_by_test[test]), comparisons.size());
    if (is_new) comparisons.push_back(compare(entry->first));
    comparisons[entry->second].tests.push_back(test);
  }
  std::ranges::stable_sort(comparisons, std::greater{},
                           [](const Comparison& each) { return each.tests.size(); });
  return comparisons;
}

}  // namespace kpack
