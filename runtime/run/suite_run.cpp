#include "run/suite_run.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/format.hpp"
#include "frameworks/choice.hpp"
#include "run/explanations.hpp"

namespace kpack {
namespace {

// Once a run has kept this much, it keeps only a little of each further failure.
constexpr std::size_t most_kept_bytes = std::size_t{64} * 1024 * 1024;
constexpr std::size_t little = 500;

// For want of a list, those that a process was seen to run.
std::vector<Case> cases_seen_in(const ProcessReport& findings) {
  std::vector<Case> cases;
  std::unordered_set<std::string_view> seen{""};
  for (const CaseResult& result : findings.results) {
    if (seen.insert(result.name).second) cases.push_back({result.name});
  }
  if (findings.running && !seen.contains(findings.running->name)) {
    cases.push_back({findings.running->name});
  }
  return cases;
}

// Several processes may each find fault with the program as a whole, and it has only one id.
CaseResult merge(const std::vector<Attempt>& attempts) {
  const auto first_failure =
      std::find_if(attempts.begin(), attempts.end(),
                   [](const auto& attempt) { return is_failure(attempt.result.outcome); });
  if (first_failure == attempts.end()) return attempts.front().result;
  CaseResult merged = first_failure->result;
  for (const Attempt& attempt : attempts) {
    const CaseResult& result = attempt.result;
    if (is_failure(result.outcome) && !contains(merged.message, result.message)) {
      merged.message += "\n" + result.message;
    }
  }
  return merged;
}

}  // namespace

SuiteRun::SuiteRun(std::size_t index, SuiteOutline outline, RunState& run)
    : index_(index), outline_(std::move(outline)), run_(run) {}

Job SuiteRun::list_job() const {
  return {index_, {Request::Action::list}};
}

Job SuiteRun::run_job(Cases cases) const {
  return {index_, {Request::Action::run, std::move(cases)}};
}

void SuiteRun::prepare(Job& job) const {
  Request& request = job.request;
  request.run_disabled = run_.policy.run_disabled;
  request.arguments = run_.policy.arguments;
  request.judging = &outline_.setup().judging;
  if (request.action == Request::Action::list) return;
  request.listed_keys = listed_keys_.empty() || needs_names_ ? nullptr : &listed_keys_;
  request.shuffle_seed = run_.policy.in_round(round_).shuffle_seed;
  request.failures_left =
      run_.policy.max_failures - std::min(run_.failures, run_.policy.max_failures);
  request.workers = run_.policy.workers;
  request.stop_at_failure = can_stop_ && request.cases.size() != 1;
}

void SuiteRun::open(ProcessReport& listing, const std::vector<std::size_t>& places,
                    Selection& selection) {
  learn_from(listing, places.size());
  std::vector<Case> cases;
  cases.reserve(places.size());
  for (const std::size_t place : places) cases.push_back(std::move(listing.listed->at(place)));
  open(std::move(cases));
  for (const Case* test : attempts_->unsettled()) {
    if (const auto reason = selection.reason_to_skip(outline_, *test)) {
      attempts_->settle_as_skipped(*test, *reason);
    } else if (test->disabled && !test->id.empty() && !run_.policy.run_disabled) {
      attempts_->settle_as_skipped(*test,
                                   "disabled");  // Its program does not know what CTest does.
    }
  }
}

void SuiteRun::open(ProcessReport& listing) {
  learn_from(listing, listing.listed->size());
  open(std::move(*listing.listed));
}

void SuiteRun::open(std::vector<Case> cases) {
  attempts_.emplace(std::move(cases), run_.policy,
                    [this](CaseFinished event) { emit(std::move(event)); });
}

void SuiteRun::learn_from(const ProcessReport& listing, std::size_t selected) {
  if (may_be_partial(listing)) return;
  whole_ = selected == listing.listed->size();
  // The program may have more cases than CTest, or the suite's own arguments, let us see.
  if (outline_.setup().arguments.empty()) listed_keys_ = sorted_keys(*listing.listed);
}

bool SuiteRun::may_be_partial(const ProcessReport& listing) const {
  return listing.filtered || !run_.policy.arguments.empty();
}

Cases SuiteRun::unsettled() const {
  return attempts_ && steerable_ ? attempts_->unsettled() : Cases{};
}

std::vector<Job> SuiteRun::finish_run(Job job, ProcessReport findings) {
  if (!job.request.cases.empty()) return apply(job, std::move(findings));
  if (findings.stopped_short && findings.results.empty() && job.request.stop_at_failure) {
    can_stop_ = false;
    return {run_job()};
  }
  if (!findings.listed) {
    awaiting_list_.emplace(std::move(job), std::move(findings));
    return {list_job()};
  }
  if (findings.listed->empty() && !findings.filtered) add_own({no_tests(findings), job.origin});
  open(findings);
  job.request.cases = unsettled();
  return apply(job, std::move(findings));
}

std::vector<Job> SuiteRun::finish_late_list(std::optional<ProcessReport> findings) {
  const bool listed = findings && findings->listed && !findings->listed->empty();
  if (listed) open(*findings);
  if (!awaiting_list_) {  // The run has stopped, and the list only says how many are not run.
    if (!listed) add_own({});
    return {};
  }
  auto [job, early] = *std::exchange(awaiting_list_, std::nullopt);
  if (!listed) {
    steerable_ = false;
    open(cases_seen_in(early));
    const bool gave_none = attempts_->unsettled().empty();
    if (gave_none && asks_to_skip(early) && findings && asks_to_skip(*findings)) {
      add_own({result_of_program(early), job.origin});
    } else if (gave_none) {
      add_own({blame(early, " before it gave any result, and it lists no tests"), job.origin});
    } else {
      findings ? fail_to_list(*findings) : add_own({});
    }
    if (gave_none) return {};
  }
  job.request.cases = attempts_->unsettled();
  return apply(job, std::move(early));
}

void SuiteRun::fail_to_list(const ProcessReport& findings) {
  if (findings.complete) {
    if (attempts_ || !may_be_partial(findings)) add_own({no_tests(findings)});
  } else if (asks_to_skip(findings) && !attempts_) {
    add_own({result_of_program(findings)});
  } else {
    add_own({blame(findings, " when asked to list its tests" + findings.advice)});
  }
}

void SuiteRun::add_own(Attempt attempt) {
  const auto failed = [](const Attempt& other) { return is_failure(other.result.outcome); };
  if (failed(attempt) && std::none_of(own_.begin(), own_.end(), failed)) ++run_.failures;
  limit_size(attempt.result);
  own_.push_back(std::move(attempt));
}

std::vector<Job> SuiteRun::apply(const Job& job, ProcessReport findings) {
  const double seconds = findings.seconds;
  Triage found = triage(job.request, std::move(findings), job.origin, *attempts_, run_.policy);
  can_stop_ &= !found.cannot_stop;
  needs_names_ |= found.needs_names;
  follow_mystery(job, found, seconds);
  for (Attempt& attempt : found.own) add_own(std::move(attempt));

  Cases retries;
  for (auto& [test, attempt] : found.attempts) {
    limit_size(attempt.result);
    const AttemptLog::Effect effect = attempts_->record(*test, std::move(attempt));
    if (effect == AttemptLog::Effect::retry) retries.push_back(test);
    if (effect == AttemptLog::Effect::first_failure) ++run_.failures;
  }
  std::vector<Job> jobs;
  if (!steerable_) return jobs;
  if (!retries.empty()) jobs.push_back(run_job(std::move(retries)));
  for (Cases& cases : found.again) {
    jobs.push_back(run_job(std::move(cases)));
    jobs.back().mystery = found.mystery ? last_mystery_ : job.mystery;
  }
  return jobs;
}

void SuiteRun::follow_mystery(const Job& job, const Triage& triage, double seconds) {
  if (triage.mystery) mysteries_.emplace(++last_mystery_, std::pair(*triage.mystery, job.origin));
  const auto open = mysteries_.find(job.mystery);
  if (open == mysteries_.end()) return;
  auto& needed = open->second.first.seconds_to_explain;
  const bool was_slow = needed && (*needed -= seconds) <= 0;
  if (was_slow && !triage.ended_badly) {
    run_.sink(
        Warning{sformat("{} does not name its cases as it goes, so the timeout held for "
                        "them all together, and they ran again in smaller groups",
                        outline_.id)});
  }
  if (was_slow || triage.ended_badly) mysteries_.erase(open);
}

void SuiteRun::limit_size(CaseResult& result) {
  if (run_.kept_bytes > most_kept_bytes) {
    result.message = result.message.substr(0, little);
    if (result.output.size() > little) {
      result.output = "[left out: too many have failed]\n" +
                      result.output.substr(result.output.size() - little);
    }
  }
  run_.kept_bytes += result.message.size() + result.output.size();
}

void SuiteRun::close() {
  if (attempts_) attempts_->close();
  for (auto& [number, open] : std::exchange(mysteries_, {})) {
    add_own({std::move(open.first.result), open.second});
  }
  if (!own_.empty()) {
    CaseFinished event{.result = merge(own_), .place = std::numeric_limits<std::size_t>::max()};
    std::erase_if(own_, [](const Attempt& attempt) { return attempt.origin.process == 0; });
    event.attempts = std::exchange(own_, {});
    emit(std::move(event));
  }
  attempts_.reset();
  listed_keys_ = {};
  if (tally_.total() > 0)
    run_.sink(SuiteFinished{outline_.id, tally_, seconds_, whole_, outline_.copy});
}

void SuiteRun::emit(CaseFinished event) {
  tally_.add(event.result.outcome);
  run_.tally.add(event.result.outcome);
  event.suite = outline_.id;
  event.copy = outline_.copy;
  run_.sink(std::move(event));
}

}  // namespace kpack
