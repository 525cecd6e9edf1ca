#include "run/suite_run.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/format.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

// Once a run has kept this much, it keeps only a little of each further failure.
constexpr std::size_t most_kept_bytes = std::size_t{64} * 1024 * 1024;
constexpr std::size_t bytes_kept_after_that = 500;

CaseResult result_of_no_tests(const ProcessReport& report) {
  return {"", Outcome::failed, "the program has no tests; if it is a helper, --exclude it",
          report.output};
}

// The cases that a process was seen to run, for a program that gives no list.
std::vector<Case> cases_seen_in(const ProcessReport& report) {
  std::vector<Case> cases;
  std::unordered_set<std::string_view> seen{""};
  for (const CaseResult& result : report.results) {
    if (seen.insert(result.name).second) cases.push_back({result.name});
  }
  const CaseResult* running = report.running();
  if (running != nullptr && !seen.contains(running->name)) cases.push_back({running->name});
  return cases;
}

bool is_failed(const Attempt& attempt) {
  return is_failure(attempt.result.outcome);
}

// Several processes may each give a result for the program as a whole, which has only one id.
CaseResult merge(const std::vector<Attempt>& attempts) {
  const auto first_failure = std::ranges::find_if(attempts, is_failed);
  if (first_failure == attempts.end()) return attempts.front().result;
  CaseResult merged = first_failure->result;
  for (const Attempt& attempt : attempts) {
    if (is_failed(attempt) && !contains(merged.message, attempt.result.message))
      merged.message += "\n" + attempt.result.message;
  }
  return merged;
}

}  // namespace

Job SuiteRun::run_job(Cases cases) const {
  return {index_, {Request::Action::run, std::move(cases)}};
}

void SuiteRun::prepare(Job& job) const {
  Request& request = job.request;
  request.run_disabled = run_.policy.run_disabled;
  request.arguments = run_.policy.arguments;
  request.judging = &outline_.setup().judging;
  if (request.lists()) return;
  request.listed_keys = listed_keys_.empty() || needs_full_names_ ? nullptr : &listed_keys_;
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
      // The build system disabled this case, which the program does not know.
      attempts_->settle_as_skipped(*test, "disabled");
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
  // A suite's own arguments may hide some of the program's cases, which a prefix could then match.
  if (outline_.setup().arguments.empty()) listed_keys_ = sorted_keys(*listing.listed);
}

bool SuiteRun::may_be_partial(const ProcessReport& listing) const {
  return listing.list_was_filtered || !run_.policy.arguments.empty();
}

Cases SuiteRun::unsettled() const {
  return attempts_ && can_select_cases_ ? attempts_->unsettled() : Cases{};
}

std::vector<Job> SuiteRun::finish_run(Job job, ProcessReport report) {
  if (!job.request.cases.empty()) return apply(job, std::move(report));
  if (report.early_stop != EarlyStop::none && report.results.empty() &&
      job.request.stop_at_failure) {
    can_stop_ = false;
    return {run_job()};
  }
  if (!report.listed) {
    awaiting_list_.emplace(std::move(job), std::move(report));
    return {list_job()};
  }
  if (report.listed->empty() && !report.list_was_filtered)
    add_program_result(result_of_no_tests(report), job.origin);
  open(report);
  job.request.cases = unsettled();
  return apply(job, std::move(report));
}

std::vector<Job> SuiteRun::finish_late_list(std::optional<ProcessReport> report) {
  const bool listed = report && report->listed && !report->listed->empty();
  if (listed) open(*report);
  if (!awaiting_list_) {  // The run has stopped, and the list only names the cases not run.
    if (!listed) add_program_result({});
    return {};
  }
  auto [job, early] = *std::exchange(awaiting_list_, std::nullopt);
  if (!listed) {
    can_select_cases_ = false;
    open(cases_seen_in(early));
    if (attempts_->unsettled().empty()) {
      const bool skips = asks_to_skip(early) && report && asks_to_skip(*report);
      const char* when = " before it gave any result, and it lists no tests";
      add_program_result(skips ? result_of_program(early) : result_of_early_end(early, when),
                         job.origin);
      return {};
    }
    report ? fail_to_list(*report) : add_program_result({});
  }
  job.request.cases = attempts_->unsettled();
  return apply(job, std::move(early));
}

void SuiteRun::fail_to_list(const ProcessReport& report) {
  if (report.finished()) {
    if (attempts_ || !may_be_partial(report)) add_program_result(result_of_no_tests(report));
  } else if (asks_to_skip(report) && !attempts_) {
    add_program_result(result_of_program(report));
  } else {
    const auto* end = std::get_if<EndedElsewhere>(&report.framework_end);
    const std::string advice = end != nullptr ? end->advice : "";
    add_program_result(result_of_early_end(report, " when asked to list its tests" + advice));
  }
}

void SuiteRun::add_program_result(CaseResult result, Origin origin) {
  if (is_failure(result.outcome) && std::ranges::none_of(program_results_, is_failed))
    ++run_.failures;
  limit_size(result);
  program_results_.push_back({std::move(result), std::move(origin)});
}

std::vector<Job> SuiteRun::apply(const Job& job, ProcessReport report) {
  const double seconds = report.seconds;
  BatchVerdict verdict =
      judge_batch(job.request, std::move(report), job.origin, *attempts_, run_.policy);
  can_stop_ &= !verdict.cannot_stop;
  needs_full_names_ |= verdict.needs_full_names;
  track_unattributed(job, verdict, seconds);
  for (auto& attempt : verdict.program_results) add_program_result(attempt.result, attempt.origin);

  Cases retries;
  for (auto& [test, attempt] : verdict.attempts) {
    limit_size(attempt.result);
    const AttemptLog::Effect effect = attempts_->record(*test, std::move(attempt));
    if (effect == AttemptLog::Effect::retry) retries.push_back(test);
    if (effect == AttemptLog::Effect::first_failure) ++run_.failures;
  }
  std::vector<Job> jobs;
  if (!can_select_cases_) return jobs;
  if (!retries.empty()) jobs.push_back(run_job(std::move(retries)));
  for (Cases& cases : verdict.run_again) {
    jobs.push_back(run_job(std::move(cases)));
    jobs.back().may_explain = verdict.unattributed ? last_unattributed_ : job.may_explain;
  }
  return jobs;
}

// Records a new unattributed failure, and drops the earlier failure that `job` has explained.
void SuiteRun::track_unattributed(const Job& job, const BatchVerdict& verdict, double seconds) {
  if (verdict.unattributed)
    unattributed_.emplace(++last_unattributed_, std::pair(*verdict.unattributed, job.origin));
  const auto open = unattributed_.find(job.may_explain);
  if (open == unattributed_.end()) return;
  auto& needed = open->second.first.seconds_to_explain;
  const bool was_slow = needed && (*needed -= seconds) <= 0;
  if (was_slow && !verdict.ended_badly) {
    run_.sink(
        Warning{sformat("{} does not name its cases as it goes, so the timeout held for "
                        "them all together, and they ran again in smaller groups",
                        outline_.id)});
  }
  if (was_slow || verdict.ended_badly) unattributed_.erase(open);
}

void SuiteRun::limit_size(CaseResult& result) {
  if (run_.kept_bytes > most_kept_bytes) {
    result.message = result.message.substr(0, bytes_kept_after_that);
    if (result.output.size() > bytes_kept_after_that) {
      result.output = "[left out: too many have failed]\n" +
                      result.output.substr(result.output.size() - bytes_kept_after_that);
    }
  }
  run_.kept_bytes += result.message.size() + result.output.size();
}

void SuiteRun::close() {
  if (attempts_) attempts_->close();
  for (auto& [number, open] : std::exchange(unattributed_, {})) {
    add_program_result(std::move(open.first.result), open.second);
  }
  if (!program_results_.empty()) {
    CaseFinished event{.result = merge(program_results_),
                       .place = std::numeric_limits<std::size_t>::max()};
    std::erase_if(program_results_, [](const auto& each) { return each.origin.process == 0; });
    event.attempts = std::exchange(program_results_, {});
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
