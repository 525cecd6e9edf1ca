#include "run/suite_run.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "base/format.hpp"
#include "frameworks/filter.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

// Once a run has kept this much, it keeps only a little of each further failure.
constexpr std::size_t most_kept_bytes = std::size_t{64} * 1024 * 1024;
constexpr std::size_t bytes_kept_after_that = 500;

constexpr std::string_view in_a_sequel =
    "\nit ran in a new process after an early end, and so without what earlier tests had set up";

constexpr const char* no_gpu_opened =
    "it never opened a GPU, which --require-gpu demands of a suite with GPU code\n"
    "  hint: see why it fell back to the CPU; if it needs no GPU, give it gpus = \"none\" in "
    "kpack.toml";

// The second run of a case was to show that its process can end well, and has not shown that.
CaseResult result_of_contradiction(const Case& test) {
  return {"", Outcome::failed,
          sformat("{} ran again since another test's failure had left its result in doubt, and "
                  "then failed; see its attempts in the JSON report, or use --isolate",
                  test.name)};
}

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
  const auto measures = [&](const Case* test) {
    return !test->labels.empty() && outline_.is_benchmark(*test);
  };
  const bool is_benchmark = outline_.is_benchmark() || std::ranges::any_of(cases, measures);
  return {.suite = index_,
          .request = {.cases = std::move(cases),
                      .is_alone = grouping() == Grouping::apart,
                      .is_independent = run_.policy.batch},
          .is_benchmark = is_benchmark};
}

void SuiteRun::add_jobs(Cases cases, bool is_independent, std::vector<Job>& jobs) const {
  if (grouping() == Grouping::apart) {
    for (const Case* test : cases) jobs.push_back(run_job({test}));
  } else if (!cases.empty()) {
    jobs.emplace_back(run_job(std::move(cases))).request.is_independent |= is_independent;
  }
}

void SuiteRun::prepare(Job& job) const {
  Request& request = job.request;
  request.run_disabled = run_.policy.run_disabled;
  request.arguments = run_.policy.arguments;
  request.judging = &outline_.setup().judging;
  request.wants_live_report = can_stream_;
  request.has_redirector = outline_.is_dynamic;
  request.workers = run_.policy.workers;
  if (!request.runs_cases()) return;
  request.listed_keys = listed_keys_.empty() ? nullptr : &listed_keys_;
  request.allows_patterns = !needs_full_names_;
  request.wants_trial_of_patterns = !has_tried_patterns_;
  request.keywords = keywords_;
  request.shuffle_seed = run_.policy.in_round(round_).shuffle_seed;
  request.failures_left =
      run_.policy.max_failures - std::min(run_.failures, run_.policy.max_failures);
  request.is_whole = whole_size_ != 0 && request.cases.size() == whole_size_;
  const bool is_last_failure = request.failures_left == 1 && run_.policy.retries == 0;
  request.stop_at_failure =
      can_stop_ && request.cases.size() != 1 && (request.is_independent || is_last_failure);
}

void SuiteRun::open(ProcessReport& listing, const std::vector<std::size_t>& places,
                    Selection& selection) {
  learn_from(listing, places.size());
  keywords_ = selection.keywords_for(outline_);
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
  // Cases that share a name are told apart by their order, which a shuffle would change.
  const bool needs_filter =
      !outline_.setup().cases.empty() ||
      (run_.policy.shuffle_seed != 0 && std::ranges::any_of(*listing.listed, [](const Case& test) {
         return test.duplicate_index != 0;
       }));
  whole_size_ = whole_ && !needs_filter ? selected : 0;
  // A suite's own arguments may hide some of the program's cases, which a pattern could match.
  if (outline_.setup().arguments.empty()) listed_keys_ = keys_of(*listing.listed);
  needs_full_names_ |= listing.has_unlisted_cases;
}

bool SuiteRun::may_be_partial(const ProcessReport& listing) const {
  return listing.list_was_filtered || !run_.policy.arguments.empty();
}

Cases SuiteRun::unsettled() const {
  return attempts_ && can_select_cases_ ? attempts_->unsettled() : Cases{};
}

void SuiteRun::do_without(Unsupported what) {
  can_stop_ &= what != Unsupported::stop_at_failure;
  can_stream_ &= what != Unsupported::live_report;
  needs_full_names_ |= what == Unsupported::patterns;
  has_tried_patterns_ |= what == Unsupported::trial_of_patterns;
}

std::optional<Job> SuiteRun::take_sum_up_job() {
  if (!std::exchange(run_.wants_sum_up, false)) return std::nullopt;
  return Job{index_, {Request::Action::sum_up}};
}

void SuiteRun::finish_sum_up(const Job& job, const ProcessReport& report) {
  for (const CaseResult& result : report.results) add_program_result(result, job.origin);
  if (!report.finished())
    add_program_result(result_of_early_end(report, " while it summed up the run"), job.origin);
}

std::vector<Job> SuiteRun::finish_run(Job job, ProcessReport report) {
  for (Remark& remark : std::exchange(report.remarks, {})) run_.sink(std::move(remark));
  run_.wants_sum_up |= report.wants_sum_up;
  if (!job.request.runs_cases()) {
    finish_sum_up(job, report);
    return {};
  }
  // Only a framework with a plugin inside the process can rule these out.
  if (!outline_.selects_own_cases()) {
    report.may_have_used_gpu = job.request.is_independent || !job.origin.devices.empty();
    report.exit_code_is_foreign = true;
  }
  if (!job.request.cases.empty()) return apply(job, std::move(report));
  if (!report.listed && report.may_ignore_arguments) {
    CaseResult result = result_of_early_end(report, " before it reported any test");
    add_gpu_findings(job, result);
    add_program_result(std::move(result), job.origin);
    return {};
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
      CaseResult result = skips ? result_of_program(early) : result_of_early_end(early, when);
      add_gpu_findings(job, result);
      add_program_result(std::move(result), job.origin);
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
  const bool ended_early = !report.finished();
  BatchVerdict verdict =
      judge_batch(job.request, std::move(report), job.origin, *attempts_, run_.policy);
  needs_full_names_ |= verdict.needs_full_names;
  for (auto& attempt : verdict.program_results) {
    add_gpu_findings(job, attempt.result);
    add_program_result(attempt.result, attempt.origin);
  }

  Cases retries;
  for (auto& [test, attempt] : verdict.attempts) {
    if (job.is_sequel && is_failure(attempt.result.outcome)) attempt.result.message += in_a_sequel;
    add_gpu_findings(job, attempt.result);
    limit_size(attempt.result);
    const AttemptLog::Effect effect = attempts_->record(*test, std::move(attempt));
    if (effect == AttemptLog::Effect::retry) retries.push_back(test);
    if (effect == AttemptLog::Effect::first_failure) ++run_.failures;
    if (effect == AttemptLog::Effect::contradiction)
      add_program_result(result_of_contradiction(*test), job.origin);
  }
  std::vector<Job> jobs;
  if (!can_select_cases_) return jobs;
  for (Cases& cases : verdict.yet_to_run) {
    add_jobs(std::move(cases), job.request.is_independent, jobs);
    jobs.back().is_sequel = !job.request.is_independent && (job.is_sequel || ended_early);
  }
  add_jobs(std::move(retries), true, jobs);
  // A program that cannot stop at a failure would run all later suspects again for each true one.
  const Cases& suspects = verdict.suspects;
  const auto middle = suspects.begin() + std::ssize(suspects) / 2;
  add_jobs({suspects.begin(), middle}, true, jobs);
  add_jobs({middle, suspects.end()}, true, jobs);
  if (!verdict.to_confirm.empty()) {
    add_jobs(std::move(verdict.to_confirm), job.request.is_independent, jobs);
    jobs.back().only_confirms = true;
  }
  return jobs;
}

bool SuiteRun::waive(const Job& job) {
  if (!job.only_confirms || tally_.failed == 0) return false;
  for (const Case* test : job.request.cases) {
    if (attempts_->accept_doubtful(*test) == AttemptLog::Effect::first_failure) ++run_.failures;
  }
  return true;
}

void SuiteRun::take_note(const Job& job, const ProcessReport& report) {
  seconds_ += report.seconds;
  if (job.lost_a_device && loss_.empty()) loss_ = job.health;
  // A program that finds no GPU may skip as a whole when it is asked for its list.
  if (!job.request.runs_cases() && !asks_to_skip(report)) return;
  has_run_cases_ |= report.ending.kind != Ending::Kind::not_started;
  opened_gpu_ |= job.origin.opened_gpu;
  loaded_device_code_ |= job.origin.loaded_device_code;
}

bool SuiteRun::has_shunned_gpu() const {
  return has_run_cases_ && !opened_gpu_ &&
         (outline_.gpu_expected == GpuExpected::always ||
          (outline_.gpu_expected == GpuExpected::with_device_code && loaded_device_code_));
}

// Returns why the suite must fail although its tests have not, or "". A test may pass or skip for
// lack of a GPU, so the `loss` of a device leaves its results in doubt.
std::string SuiteRun::gpu_objection(const std::string& loss) const {
  if (!loss.empty()) return "a GPU was lost while it ran, so its results prove nothing\n" + loss;
  return run_.policy.requires_gpu && has_shunned_gpu() ? no_gpu_opened : "";
}

// A retry on another device must not make up for a failure on a device that was lost.
void SuiteRun::add_gpu_findings(const Job& job, CaseResult& result) const {
  result.is_final |= job.lost_a_device;
  // A plain program has no result besides that of its only case. close() judges the others.
  if (!outline_.framework->has_cases && !is_failure(result.outcome) &&
      result.outcome != Outcome::not_run) {
    if (std::string why = gpu_objection(job.lost_a_device ? job.health : ""); !why.empty()) {
      result.outcome = Outcome::failed;
      result.message = std::move(why);
    }
    return;
  }
  if (!is_failure(result.outcome) || job.health.empty()) return;
  result.message += (result.message.empty() ? "" : "\n") + job.health;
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
  const std::string objection = gpu_objection(loss_);
  if (!objection.empty() && !has_failed() && std::ranges::none_of(program_results_, is_failed))
    add_program_result({"", Outcome::failed, objection});
  if (!program_results_.empty()) {
    CaseFinished event{.result = merge(program_results_),
                       .place = std::numeric_limits<std::size_t>::max()};
    std::erase_if(program_results_, [](const auto& each) { return each.origin.process == 0; });
    event.attempts = std::exchange(program_results_, {});
    emit(std::move(event));
  }
  attempts_.reset();
  listed_keys_ = {};
  if (tally_.total() > 0) {
    run_.sink(
        SuiteFinished{outline_.id, tally_, seconds_, whole_, outline_.copy, has_shunned_gpu()});
  }
}

void SuiteRun::emit(CaseFinished event) {
  tally_.add(event.result);
  run_.tally.add(event.result);
  event.suite = outline_.id;
  event.copy = outline_.copy;
  run_.sink(std::move(event));
}

}  // namespace kpack
