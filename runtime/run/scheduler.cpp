#include "run/scheduler.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/format.hpp"
#include "run/explanations.hpp"

namespace kpack {
namespace {

Job list_job(std::size_t suite) {
  return {suite, {Request::Action::list}};
}

}  // namespace

Scheduler::Scheduler(const std::vector<SuiteOutline>& suites, Selection selection, RunPolicy policy,
                     EventSink sink)
    : selection_(std::move(selection)), policy_(policy), sink_(std::move(sink)) {
  const bool whole = selection_.is_everything() && !policy.list_only;
  for (const SuiteOutline& outline : suites) {
    const std::size_t suite = suites_.size();
    suites_.push_back({outline});
    if (whole) {
      to_run_.push_back(run_job(suite, std::nullopt));
    } else if (selection_.may_select(outline.id)) {
      to_list_.push_back(list_job(suite));
    }
  }
}

std::optional<Job> Scheduler::next() {
  while (!to_list_.empty()) {
    const Job job = to_list_.front();
    to_list_.pop_front();
    if (suites_[job.suite].outline.has_cases) return job;
    queue_selected(job.suite, {""});
  }
  if (std::exchange(selecting_, false)) selection_.check_ids_matched();

  while (!to_run_.empty()) {
    Job job = std::move(to_run_.front());
    to_run_.pop_front();
    if (!stopped_ || job.recovers_verdicts || job.request.action == Request::Action::list) {
      return job;
    }
    // To say how many were not run, the suite must be listed after all.
    if (!job.request.cases && suites_[job.suite].outline.has_cases) return list_job(job.suite);
    abandon(job);
    close_if_done(job.suite);
  }
  return std::nullopt;
}

void Scheduler::finish(const Job& job, Findings findings) {
  SuiteState& state = suites_[job.suite];
  state.seconds += findings.seconds;
  if (job.request.action == Request::Action::list) {
    take_list(job.suite, std::move(findings));
  } else if (findings.complete) {
    take_verdicts(job, std::move(findings));
  } else if (job.request.cases) {
    recover(job.suite, *job.request.cases, findings);
  } else {
    state.early_end = std::move(findings);
    to_run_.push_front(list_job(job.suite));
  }
  close_if_done(job.suite);
}

void Scheduler::interrupt(int signal, Job under_way, const Findings& findings) {
  signal_ = signal;
  selecting_ = false;
  suites_[under_way.suite].seconds += findings.seconds;

  // A test that we told to stop may end in any way, so how it ended means nothing.
  const bool has_cases = suites_[under_way.suite].outline.has_cases;
  std::vector<CaseResult> known;
  std::copy_if(
      findings.results.begin(), findings.results.end(), std::back_inserter(known),
      [&](const CaseResult& result) { return !result.name.empty() && is_failure(result.outcome); });
  if (findings.running || (!has_cases && findings.complete)) {
    CaseResult& result = known.emplace_back(findings.running.value_or(
        CaseResult{.output = findings.output, .seconds = findings.seconds}));
    result.message = sformat("{} came while it was running", signal_name(signal));
  }
  auto& asked = under_way.request.cases;
  for (CaseResult& result : known) {
    if (!asked || std::erase(*asked, result.name) > 0) settle(under_way.suite, std::move(result));
  }

  to_run_.push_front(std::move(under_way));
  to_run_.insert(to_run_.end(), to_list_.begin(), to_list_.end());
  to_list_.clear();
  while (!to_run_.empty()) {
    const Job job = std::move(to_run_.front());
    to_run_.pop_front();
    abandon(job);
    close_if_done(job.suite);
  }
}

void Scheduler::take_list(std::size_t suite, Findings findings) {
  SuiteState& state = suites_[suite];
  if (!findings.complete || findings.listed.empty()) {
    take_failed_list(suite, findings);
  } else if (state.early_end) {
    recover(suite, findings.listed, *std::exchange(state.early_end, std::nullopt));
  } else if (selecting_) {
    queue_selected(suite, findings.listed);
  } else {
    abandon(run_job(suite, std::move(findings.listed)));
  }
}

void Scheduler::take_failed_list(std::size_t suite, const Findings& findings) {
  SuiteState& state = suites_[suite];
  selection_.excuse(state.outline.id);
  const auto early_end = std::exchange(state.early_end, std::nullopt);
  if (asks_to_skip(findings) && (!early_end || asks_to_skip(*early_end))) {
    settle(suite, skip(findings));
  } else if (early_end) {
    settle(suite, blame("", *early_end, " before it gave any result, and it lists no tests"));
  } else if (!findings.complete) {
    settle(suite, blame("", findings, " when asked to list its tests" + findings.advice));
  } else if (!findings.filtered) {
    settle(suite, no_tests(findings));
  }
}

void Scheduler::queue_selected(std::size_t suite, const Strings& cases) {
  const SuiteOutline& outline = suites_[suite].outline;
  Strings selected;
  for (const auto& name : cases) {
    if (selection_.select(outline.id, name)) selected.push_back(name);
  }
  if (policy_.list_only) {
    for (const auto& name : selected) sink_(CaseListed{outline.id, name});
  } else if (!selected.empty()) {
    to_run_.push_back(run_job(suite, std::move(selected)));
  }
}

void Scheduler::take_verdicts(const Job& job, Findings findings) {
  const auto& asked = job.request.cases;
  std::unordered_set<std::string> awaited;
  if (asked) awaited.insert(asked->begin(), asked->end());
  if (!asked && findings.results.empty() && !findings.filtered) {
    return settle(job.suite, no_tests(findings));
  }

  bool ending_explained = findings.ending.exited_with(0) || !suites_[job.suite].outline.has_cases;
  for (CaseResult& result : findings.results) {
    const bool wanted = !asked || awaited.erase(result.name) > 0 || result.name.empty();
    if (!wanted) continue;
    if (job.recovers_verdicts && is_failure(result.outcome)) {
      result.message.insert(
          0, "it had seemed to pass, and ran again since a later test ended the program\n");
    }
    ending_explained |= is_failure(result.outcome) && findings.ending.kind == Ending::Kind::exited;
    settle(job.suite, std::move(result));
  }
  for (const auto& name : asked.value_or(Strings{})) {
    if (awaited.erase(name) == 0) continue;
    settle(job.suite, stopped_
                          ? CaseResult{name, Outcome::not_run}
                          : CaseResult{name, Outcome::failed, "the program gave no result for it"});
  }
  if (!ending_explained) {  // A leak report, say, or a crash in a static destructor.
    CaseResult result = blame("", findings, " after its tests had finished");
    if (findings.ending.kind == Ending::Kind::exited) result.outcome = Outcome::failed;
    settle(job.suite, std::move(result));
  }
}

void Scheduler::recover(std::size_t suite, Strings cases, const Findings& findings) {
  const std::size_t batch_size = cases.size();
  // A failure that was seen stands. In a second run, what the first left behind might hide it.
  for (const CaseResult& failure : findings.results) {
    if (std::erase(cases, failure.name) > 0) settle(suite, failure);
  }
  SuiteState& state = suites_[suite];
  const auto queue = [&](auto first, auto last, bool recovers_verdicts) {
    if (first == last) return;
    to_run_.push_front(run_job(suite, Strings(first, last)));
    to_run_.front().recovers_verdicts = recovers_verdicts;
  };
  const auto culprit = findings.running
                           ? std::find(cases.begin(), cases.end(), findings.running->name)
                           : cases.end();

  if (culprit != cases.end()) {
    CaseResult result = blame(*culprit, findings, " during this test");
    result.output = findings.running->output;
    result.seconds = findings.running->seconds;
    state.unexplained.reset();
    settle(suite, std::move(result));
    queue(culprit + 1, cases.end(), false);
    queue(cases.begin(), culprit, true);
  } else if (auto result = result_for_all(findings, batch_size)) {
    if (is_failure(result->outcome)) state.unexplained.reset();
    settle_alike(suite, cases.empty() ? Strings{""} : cases, std::move(*result));
  } else {
    // Should both halves pass, this must still count.
    state.unexplained = blame(
        "", findings, " before it gave its results, but not when its tests ran in smaller groups");
    const auto middle = cases.begin() + static_cast<std::ptrdiff_t>(cases.size() / 2);
    queue(middle, cases.end(), false);
    queue(cases.begin(), middle, false);
  }
}

void Scheduler::settle_alike(std::size_t suite, const Strings& cases, CaseResult result) {
  for (const auto& name : cases) {
    result.name = name;
    settle(suite, result);
    result.output.clear();  // Once is enough.
    result.seconds = 0;
  }
}

// A suite that was never listed counts as one test.
void Scheduler::abandon(const Job& job) {
  settle_alike(job.suite, job.request.cases.value_or(Strings{""}), {});
}

// Several processes may each find fault with the program as a whole, and it has only one id. So
// that result is held until the suite ends.
void Scheduler::settle(std::size_t suite, CaseResult result) {
  stopped_ |= policy_.stop_at_failure && is_failure(result.outcome);
  if (!result.name.empty()) return emit(suite, std::move(result));
  auto& held = suites_[suite].own_result;
  if (!held || (!is_failure(held->outcome) && (held->message.empty() || !result.message.empty()))) {
    held = std::move(result);
  } else if (is_failure(result.outcome) && !contains(held->message, result.message)) {
    held->message += "\n" + result.message;
  }
}

void Scheduler::close_if_done(std::size_t suite) {
  // A suite's jobs are together in the queue: at its front while running, at its back before.
  if (!to_run_.empty() && (to_run_.front().suite == suite || to_run_.back().suite == suite)) return;
  SuiteState& state = suites_[suite];
  if (state.unexplained) settle(suite, *std::exchange(state.unexplained, std::nullopt));
  if (state.own_result) emit(suite, *std::exchange(state.own_result, std::nullopt));
  const Tally tally = std::exchange(state.tally, {});
  if (tally.passed + tally.failed + tally.skipped + tally.not_run > 0) {
    sink_(SuiteFinished{state.outline.id, tally, state.seconds});
  }
}

void Scheduler::emit(std::size_t suite, CaseResult result) {
  tally_.add(result.outcome);
  suites_[suite].tally.add(result.outcome);
  sink_(CaseFinished{suites_[suite].outline.id, std::move(result)});
}

Job Scheduler::run_job(std::size_t suite, std::optional<Strings> cases) const {
  return {suite, {Request::Action::run, std::move(cases), policy_.stop_at_failure}};
}

}  // namespace kpack
