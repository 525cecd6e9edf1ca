#include "run/attempt_log.hpp"

#include <utility>

#include "base/format.hpp"

namespace kpack {
namespace {

int weight_of(Outcome outcome) {
  return is_failure(outcome) ? 2 : outcome == Outcome::passed ? 1 : 0;
}

}  // namespace

AttemptLog::AttemptLog(std::vector<Case> cases, const RunPolicy& policy,
                       std::function<void(CaseFinished)> settled)
    : cases_(std::move(cases)),
      entries_(cases_.size()),
      policy_(policy),
      settled_(std::move(settled)) {
  for (const Case& test : cases_) names_.insert(test.name);
}

Cases AttemptLog::unsettled() const {
  Cases cases;
  for (std::size_t place = 0; place < cases_.size(); ++place) {
    if (!entries_[place].settled) cases.push_back(&cases_[place]);
  }
  return cases;
}

AttemptLog::Effect AttemptLog::record(const Case& test, Attempt attempt) {
  Entry& entry = entry_of(test);
  if (is_failure(attempt.result.outcome) && !entry.attempts.empty() &&
      !entry.attempts.back().counts && entry.attempts.back().result.outcome == Outcome::passed) {
    attempt.result.message.insert(
        0, "it had seemed to pass, and ran again since its program then ended early\n");
  }
  if (!entry.attempts.emplace_back(std::move(attempt)).counts) return Effect::none;
  const Effect effect = count_last(entry, true);
  if (entry.rounds == policy_.rounds) settle(entry, verdict_of(entry));
  return effect;
}

void AttemptLog::settle_as_skipped(const Case& test, const std::string& reason) {
  settle(entry_of(test), {.outcome = Outcome::skipped, .message = reason});
}

void AttemptLog::close() {
  for (Entry& entry : entries_) {
    if (entry.settled) continue;
    Attempt* last = entry.attempts.empty() ? nullptr : &entry.attempts.back();
    if (last != nullptr && !last->counts && last->result.outcome != Outcome::not_run) {
      last->counts = true;
      count_last(entry, false);
    }
    if (entry.failure) end_round(entry, *entry.failure);
    settle(entry, verdict_of(entry));
  }
}

// A skip does not make up for a failure: the device may have gone since.
AttemptLog::Effect AttemptLog::count_last(Entry& entry, bool may_retry) const {
  const std::size_t last = entry.attempts.size() - 1;
  const Outcome outcome = entry.attempts[last].result.outcome;
  if (is_failure(outcome)) entry.failure = last;
  if (outcome == Outcome::passed || !entry.failure) {
    entry.flaky |= entry.failure.has_value();
    return end_round(entry, last);
  }
  if (may_retry && !entry.attempts[last].result.is_final && entry.retries++ < policy_.retries)
    return Effect::retry;
  return end_round(entry, *entry.failure);
}

AttemptLog::Effect AttemptLog::end_round(Entry& entry, std::size_t attempt) {
  const Outcome outcome = entry.attempts[attempt].result.outcome;
  const Outcome worst = entry.attempts[entry.decisive.value_or(attempt)].result.outcome;
  if (!entry.decisive || weight_of(outcome) > weight_of(worst)) entry.decisive = attempt;
  entry.failure.reset();
  entry.retries = 0;
  ++entry.rounds;
  return is_failure(outcome) && ++entry.failed_rounds == 1 ? Effect::first_failure : Effect::none;
}

CaseResult AttemptLog::verdict_of(const Entry& entry) const {
  if (entry.failed_rounds > 0 || entry.rounds == policy_.rounds) {
    CaseResult result = entry.attempts[entry.decisive.value()].result;
    if (entry.failed_rounds > 0 && policy_.rounds > 1) {
      result.message +=
          sformat("\nit failed in {} of {}", entry.failed_rounds, count_of(entry.rounds, "round"));
    }
    return result;
  }
  if (entry.attempts.empty()) return {};
  const CaseResult& last = entry.attempts.back().result;
  return last.outcome == Outcome::not_run ? last : CaseResult{};
}

void AttemptLog::settle(Entry& entry, CaseResult result) {
  const auto place = static_cast<std::size_t>(&entry - entries_.data());
  entry.settled = true;
  result.name = cases_[place].name;
  const bool flaky = entry.flaky && result.outcome == Outcome::passed;
  settled_({"", std::move(result), std::move(entry.attempts), flaky, place, "", cases_[place].id});
}

}  // namespace kpack
