#include "report/summary.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "report/gpu_text.hpp"

namespace kpack {
namespace {

using Tests = std::vector<const CaseFinished*>;

Tests tests_where(const Record& record, const std::function<bool(const CaseFinished&)>& wanted) {
  Tests tests;
  for (const auto& [id, suite] : record.suites) {
    for (const CaseFinished& test : suite.cases) {
      if (wanted(test)) tests.push_back(&test);
    }
  }
  return tests;
}

std::string id_of(const CaseFinished& test) {
  return with_copy(test.id(), test.copy);
}

void say_details(const Record& record, const CaseFinished& test, const Strings& alike,
                 const Say& say) {
  const Attempt* attempt = telling_attempt(test);
  const Outcome outcome = test.result.outcome;
  say("", Colour::none);
  say(sformat("{} {}", test.flaky ? "FLAKY" : label_of(outcome), id_of(test)),
      is_failure(outcome) ? Colour::red : Colour::yellow);
  say(details_of(test.flaky && attempt != nullptr ? attempt->result : test.result), Colour::none);
  if (!alike.empty()) say("  likewise: " + some_of(alike), Colour::none);
  for (const std::size_t place : devices_of(test)) {
    const Device& device = record.gpu.gpus.devices[place];
    if (record.gpu.chosen)
      say(sformat("  on {}: {}", device.label(), describe(device)), Colour::none);
  }
  const auto log = record.logs.find(attempt != nullptr ? attempt->origin.process : 0);
  if (log != record.logs.end()) say("  log: " + log->second, Colour::none);
  say("  repeat: " + record.repeat_command(test), Colour::none);
  if (attempt != nullptr && attempt->cases_before > 0) {
    say(sformat("  it came after {} in its process; if it passes alone: {}",
                count_of(attempt->cases_before, "other test"),
                record.repeat_command({.suite = test.suite, .attempts = {*attempt}})),
        Colour::none);
  }
}

void say_failures(const Record& record, const Say& say) {
  const Tests failures = tests_where(record, [](const CaseFinished& test) {
    const bool was_cut_off =
        test.result.outcome == Outcome::not_run && !test.result.message.empty();
    return is_failure(test.result.outcome) || was_cut_off;
  });
  for (auto next = failures.begin(); next != failures.end();) {
    const CaseFinished& first = **next++;

    // One fault in a fixture can fail thousands of cases, so identical failures are shown once.
    const auto is_alike = [&](const CaseFinished& test) {
      return test.suite == first.suite && test.copy == first.copy &&
             test.result.message == first.result.message && test.result.output.empty() &&
             !test.result.began;
    };
    Strings alike;
    while (next != failures.end() && is_alike(**next)) alike.push_back((*next++)->result.name);
    say_details(record, first, alike, say);
  }
}

void say_slowest(const Record& record, std::size_t most, const Say& say) {
  Tests tests = tests_where(record, [](const auto& test) { return !test.attempts.empty(); });
  std::stable_sort(tests.begin(), tests.end(), [](const auto* left, const auto* right) {
    return left->result.seconds > right->result.seconds;
  });
  if (most != 0 && most < tests.size()) tests.resize(most);
  say("\nslowest:", Colour::none);
  for (const auto* test : tests) {
    say(sformat("{:9.2f} s  {}", test->result.seconds, id_of(*test)), Colour::none);
  }
}

void say_skips(const Record& record, const Say& say) {
  std::map<std::string, Strings> ids;  // By reason.
  const auto skipped = [](const auto& test) { return test.result.outcome == Outcome::skipped; };
  for (const auto* test : tests_where(record, skipped)) {
    ids[test->result.message.substr(0, test->result.message.find('\n'))].push_back(id_of(*test));
  }
  for (const auto& [reason, some] : ids) {
    say(sformat("skipped, {}: {}", reason, some_of(some, 3)), Colour::yellow);
  }
}

void say_ending(const Record& record, const Say& say) {
  const RunFinished& end = record.end;
  const Shard& shard = record.facts.shard;
  if (record.facts.shuffle_seed != 0) {
    say(sformat("shuffled as by --shuffle={}", record.facts.shuffle_seed), Colour::none);
  }
  if (shard.count > 1) say(sformat("shard {} of {}", shard.index, shard.count), Colour::none);
  const GpuUse& gpu = record.gpu;
  if (!gpu.suites_without.empty()) {
    say(sformat("no GPU was used{}: {}",
                gpu.any_used ? " for " + some_of(gpu.suites_without, 4) : "", gpu.why_without),
        Colour::yellow);
  }
  if (!end.stopped_by.empty()) {
    say((end.signal != 0 ? "interrupted by " : "stopped by ") + end.stopped_by, Colour::red);
  } else if (end.tally.total() == end.tally.skipped && !end.others_have_tests) {
    say(end.tally.skipped > 0 ? "every test was skipped, which is not a pass"
                              : "no test was selected",
        Colour::yellow);
  }
  say(end.tally.describe(), colour_of(end.tally));
}

}  // namespace

void summarise(const Record& record, std::optional<std::size_t> slowest, const Say& say) {
  for (const auto* test : tests_where(record, [](const auto& each) { return each.flaky; })) {
    say_details(record, *test, {}, say);
  }
  say_failures(record, say);
  if (slowest) say_slowest(record, *slowest, say);
  say("", Colour::none);
  say_skips(record, say);
  say_ending(record, say);
}

std::string with_copy(const std::string& id, const std::string& copy) {
  return copy.empty() ? id : sformat("{} [{}]", id, copy);
}

std::string label_of(Outcome outcome) {
  std::string label(to_string(outcome));
  for (char& c : label) c = c == '_' ? ' ' : static_cast<char>(c - 'a' + 'A');
  return label;
}

Colour colour_of(const Tally& tally) {
  if (tally.failed + tally.not_run > 0) return Colour::red;
  return tally.passed > 0 ? Colour::green : Colour::yellow;
}

// A line of the message is left out if the output already contains it, as with GoogleTest.
std::string details_of(const CaseResult& result) {
  const std::string_view output = trim(result.output);
  Strings lines = split(result.message, "\n");
  std::erase_if(lines, [&](const std::string& line) { return contains(output, line); });
  Strings parts;
  if (!output.empty()) parts.emplace_back(output);
  parts.insert(parts.end(), lines.begin(), lines.end());
  return "    " + replace_all(join(parts, "\n"), "\n", "\n    ");
}

}  // namespace kpack
