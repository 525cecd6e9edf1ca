#include "frameworks/framework.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {
namespace {

constexpr std::size_t fewest_for_prefixes = 1000;
// A pattern is tried on every case, so it must save many names to be worth it.
constexpr std::ptrdiff_t fewest_for_a_prefix = 50;

using Keys = std::unordered_set<std::string_view>;

const std::string& key_of(const Case& test) {
  return test.key.empty() ? test.name : test.key;
}

// Returns the length of the shortest prefix of `key` that `other` lacks. The result exceeds the
// key's size if `other` starts with the whole key.
std::size_t length_to_differ(std::string_view key, std::string_view other) {
  const auto* differs = std::mismatch(key.begin(), key.end(), other.begin(), other.end()).first;
  return static_cast<std::size_t>(differs - key.begin()) + 1;
}

// Adds prefixes to `filter`, and removes the keys that they cover from `wanted`. `all` is sorted,
// so a run of wanted keys need only be told apart from the unwanted key at either end of the run.
void take_prefixes(const std::vector<std::string_view>& all, bool of_one_length, Keys& wanted,
                   CaseFilter& filter) {
  const auto is_wanted = [&](std::string_view key) { return wanted.contains(key); };
  for (auto end = all.begin(); end != all.end();) {
    const auto start = std::find_if(end, all.end(), is_wanted);
    end = std::find_if_not(start, all.end(), is_wanted);
    for (auto key = start; key != end;) {
      const std::size_t length =
          std::max(start == all.begin() ? 1 : length_to_differ(*key, start[-1]),
                   end == all.end() ? 1 : length_to_differ(*key, *end));
      const std::string_view prefix = key->substr(0, length);
      const auto last = std::find_if(key + 1, end, [&](std::string_view next) {
        return length > prefix.size() || !next.starts_with(prefix);
      });
      if (last - key >= fewest_for_a_prefix) {
        filter.prefixes.push_back(
            {std::string(prefix), of_one_length ? std::string(key->size() - length, '?') : "*"});
        std::for_each(key, last, [&](std::string_view covered) { wanted.erase(covered); });
      }
      key = last;
    }
  }
}

// Parameters are numbered without padding, so cases 5000 to 5999 need "5???": "5*" would also match
// case 500. Hence the second pass, over keys of equal length.
void take_prefixes(const Strings& all, FilterLimits limits, Keys& wanted, CaseFilter& filter) {
  take_prefixes({all.begin(), all.end()}, false, wanted, filter);
  if (!limits.has_question_mark) return;
  std::map<std::size_t, std::vector<std::string_view>> by_length;
  for (const auto& key : all) by_length[key.size()].push_back(key);
  for (const auto& [length, keys] : by_length) take_prefixes(keys, true, wanted, filter);
}

// Returns the keys in `all` that the patterns for `wanted` match by accident, and that a pattern of
// their own can exclude without excluding a wanted key.
Strings lookalikes_of(const Keys& wanted, const Strings& all, FilterLimits limits) {
  Strings patterns;
  for (const std::string_view key : wanted) {
    std::string pattern = limits.pattern_for(std::string(key));
    if (pattern.find_first_of("*?") != std::string::npos) patterns.push_back(lower_case(pattern));
  }
  Strings lookalikes;
  if (patterns.empty() || patterns.size() > fewest_for_prefixes) return lookalikes;
  for (const std::string& key : all) {
    const std::string lower = lower_case(key);
    const auto lets_in = [&](const auto& pattern) { return matches_wildcards(pattern, lower); };
    if (wanted.contains(key) || std::ranges::none_of(patterns, lets_in)) continue;
    const std::string own = lower_case(limits.pattern_for(key));
    const auto is_hit = [&](auto other) { return matches_wildcards(own, lower_case(other)); };
    if (std::ranges::none_of(wanted, is_hit)) lookalikes.push_back(key);
  }
  return lookalikes;
}

bool must_run_alone(const Case& test) {
  return test.duplicate_index != 0 || test.twins != 0;
}

}  // namespace

CaseFilter plan_filter(const Request& request, FilterLimits limits) {
  const Cases& cases = request.cases;
  if (cases.empty() || request.is_whole) return {};
  if (must_run_alone(*cases.front())) return {{}, {cases.front()}, {}, cases.size() > 1};

  CaseFilter filter;
  Keys wanted;
  for (const Case* test : cases) {
    if (!must_run_alone(*test)) wanted.insert(key_of(*test));
    filter.leaves_cases_out |= must_run_alone(*test);
  }
  if (request.listed_keys != nullptr && limits.pattern_for != nullptr)
    filter.excluded = lookalikes_of(wanted, *request.listed_keys, limits);
  if (request.listed_keys != nullptr && cases.size() >= fewest_for_prefixes) {
    take_prefixes(*request.listed_keys, limits, wanted, filter);
  }
  std::size_t bytes = 0;
  const auto fits = [&](std::size_t size) {
    const bool has_room = std::exchange(bytes, bytes + size + 1) == 0 || bytes <= limits.most_bytes;
    filter.leaves_cases_out |= !has_room;
    return has_room;
  };
  std::erase_if(filter.prefixes, [&](const Prefix& prefix) {
    return !fits(prefix.text.size() + prefix.rest.size());
  });
  for (const Case* test : cases) {
    if (wanted.contains(key_of(*test)) && fits(key_of(*test).size())) filter.cases.push_back(test);
  }
  return filter;
}

Strings sorted_keys(const std::vector<Case>& cases) {
  Strings keys;
  keys.reserve(cases.size());
  for (const Case& test : cases) keys.push_back(key_of(test));
  std::sort(keys.begin(), keys.end());
  return keys;
}

Outcome outcome_of_early_end(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::exited:
      return Outcome::exited;
    case Ending::Kind::signalled:
      return Outcome::crashed;
    case Ending::Kind::not_started:
      return Outcome::not_started;
    case Ending::Kind::timed_out:
      return Outcome::timed_out;
    case Ending::Kind::stopped:
      break;
  }
  return Outcome::not_run;
}

CaseResult result_of_program(const ProcessReport& report) {
  const Ending& ending = report.ending;
  if (ending.exited_with(0)) return {.outcome = Outcome::passed, .seconds = report.seconds};
  CaseResult result{"", outcome_of_early_end(ending), "the program " + ending.describe(),
                    report.output, report.seconds};
  if (result.outcome == Outcome::exited) result.outcome = Outcome::failed;
  if (ending.exited_with(exit_code::test_skipped)) {
    result.outcome = Outcome::skipped;
    // By Automake's convention, a test prints why it skips just before it exits.
    const std::string reason = last_line_of(report.output);
    if (!reason.empty()) result.message = reason;
  }
  return result;
}

// Every framework, by the function that its adapter defines, in the order in which the packer looks
// for their marks. To add a framework, write its adapter and add a line here.
// clang-format off
#define KPACK_FRAMEWORKS(EACH) \
  EACH(gtest_framework)        \
  EACH(catch2_v3_framework)    \
  EACH(catch2_v2_framework)    \
  EACH(doctest_framework)      \
  EACH(boost_test_framework)   \
  EACH(google_benchmark_framework) \
  EACH(nvbench_framework)      \
  EACH(whole_google_benchmark_framework) \
  EACH(pytest_framework)       \
  EACH(gnu_framework)          \
  EACH(tap_framework)          \
  EACH(plain_framework)
// clang-format on

#define KPACK_DECLARE_FRAMEWORK(function) const Framework& function();
KPACK_FRAMEWORKS(KPACK_DECLARE_FRAMEWORK)  // NOLINT(readability-redundant-declaration)

#define KPACK_LIST_FRAMEWORK(function) &function(),

const std::vector<const Framework*>& all_frameworks() {
  static const std::vector frameworks{KPACK_FRAMEWORKS(KPACK_LIST_FRAMEWORK)};
  return frameworks;
}

const Framework& framework_named(std::string_view name) {
  for (const Framework* framework : all_frameworks()) {
    if (framework->name == name) return *framework;
  }
  throw Error(sformat("the bundle has a suite of the unknown framework {}", name),
              "use the kpack that made it");
}

Diagnostic flag_clash(const std::string& flag) {
  return {
      sformat("{} is a flag of this bundle, and also of the tests or of a plugin", flag),
      sformat("for the tests, put it after --; for the bundle, write --kpack{}", flag.substr(1))};
}

}  // namespace kpack
