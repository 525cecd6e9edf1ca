#include "run/attempt_log.hpp"

#include <utility>

#include "base/format.hpp"

namespace kpack {
namespace {

int weight_of(Outcome outcome) {
  if (outcome == Outcome::not_run) return 2;
  return is_failure(outcome) ? 3 : outcome == Outcome::passed ? 1 : 0;
}

}  // namespace

AttemptLog::AttemptLog(std::vector<Case> cases, const RunPolicy& policy,
                       std::function<void(CaseFinished)> settled)
    : cases_(std::move(cases)),
      entries_(cases_.size()),
      names_(cases_.size()),
      policy_(policy),
      settled_(std::move(settled)) {
  for (const Case& test : cases_) names_.add(test.name);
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
  std::size_t place = entry.attempts.size();
  Attempt& added = entry.attempts.emplace_back(std::move(attempt));
  if (!added.counts) {
    const Outcome outcome = added.result.outcome;
    if (outcome == Outcome::passed || (!entry.in_doubt && outcome != Outcome::not_run))
      entry.in_doubt = place;
    return Effect::none;
  }
  // A second attempt lacks what the earlier cases set up, and finds the first attempt's files. So
  // the first attempt stands, unless the second has passed or both have failed.
  bool contradicts = false;
  if (const auto first = std::exchange(entry.in_doubt, {})) {
    const bool had_failed = is_failure(entry.attempts[*first].result.outcome);
    const bool has_failed = is_failure(added.result.outcome);
    contradicts = has_failed && !had_failed;
    added.counts = added.result.outcome == Outcome::passed || (has_failed && had_failed);
    if (!added.counts) entry.attempts[place = *first].counts = true;
  }
  const Effect effect = count(entry, place, true);
  if (entry.rounds == policy_.rounds) settle(entry, verdict_of(entry));
  return contradicts && effect == Effect::none ? Effect::contradiction : effect;
}

AttemptLog::Effect AttemptLog::accept_doubtful(const Case& test) {
  Entry& entry = entry_of(test);
  const std::size_t place = std::exchange(entry.in_doubt, {}).value_or(entry.attempts.size() - 1);
  entry.attempts[place].counts = true;
  const Effect effect = count(entry, place, false);
  if (entry.rounds == policy_.rounds) settle(entry, verdict_of(entry));
  return effect;
}

void AttemptLog::settle_as_skipped(const Case& test, const std::string& reason) {
  settle(entry_of(test), {.outcome = Outcome::skipped, .message = reason});
}

void AttemptLog::close() {
  for (Entry& entry : entries_) {
    if (entry.settled) continue;
    if (entry.in_doubt) {
      entry.attempts[*entry.in_doubt].counts = true;
      count(entry, *entry.in_doubt, false);
    }
    if (entry.failure) end_round(entry, *entry.failure);
    settle(entry, verdict_of(entry));
  }
}

// A skip does not make up for a failure: the device may have gone since.
AttemptLog::Effect AttemptLog::count(Entry& entry, std::size_t last, bool may_retry) const {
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
  if (result.details.file.empty()) {
    result.details.file = cases_[place].file;
    result.details.line = cases_[place].line;
  }
  const bool flaky = entry.flaky && result.outcome == Outcome::passed;
  settled_({"", std::move(result), std::move(entry.attempts), flaky, place, "", cases_[place].id,
            cases_[place].group});
}

}  // namespace kpack
