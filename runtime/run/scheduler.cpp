#include "run/scheduler.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {

using Share = Selection::Share;

Scheduler::Scheduler(const std::vector<SuiteOutline>& suites, Selection selection, RunPolicy policy,
                     Estimate estimate, EventSink sink, Approve approve)
    : state_{std::move(policy), std::move(sink)},
      selection_(std::move(selection)),
      estimate_(std::move(estimate)),
      approve_(std::move(approve)),
      constraints_(suites, state_.policy.workers) {
  // A case may have been named without its suite. Only the lists can say what was meant.
  const bool list_all = selection_.has_stray_id(suites);
  for (const SuiteOutline& outline : suites) {
    Slot& slot = slots_.emplace_back(slots_.size(), outline, state_);
    slot.share = selection_.share_of(outline);
    if (auto cases = outline.known_cases()) {
      slot.listing = {.complete = true, .listed = std::move(cases)};
    } else if (list_all || (needs_list(slot) && !selection_.reason_to_skip(outline))) {
      queue_.push_back(slot.run.list_job());
      ++lists_awaited_;
    }
  }
}

bool Scheduler::needs_list(const Slot& slot) const {
  const RunPolicy& policy = state_.policy;
  return slot.share == Share::some ||
         (slot.share == Share::all &&
          (policy.list_only || policy.workers > 1 || policy.isolate || policy.rounds > 1 ||
           policy.shuffle_seed != 0 || !policy.arguments.empty() ||
           (!policy.for_pytest.empty() && slot.run.outline().is_pytest())));
}

std::optional<Job> Scheduler::next() {
  for (;;) {
    if (lists_awaited_ == 0 && !std::exchange(selected_, true)) select();
    auto job = take_job();
    if (!job) return std::nullopt;
    const SuiteRun& suite = slots_[job->suite].run;
    if (!stopped_by_.empty() && job->request.cases.empty()) job->request = suite.list_job().request;
    const std::string failed_setup =
        job->is_constrained ? constraints_.failed_setup(job->suite) : "";
    if (!failed_setup.empty()) {
      finish(std::move(*job), {{Ending::Kind::not_started, 0,
                                sformat("its fixture's set-up, {}, failed", failed_setup)}});
    } else if (job->request.action == Request::Action::list ? may_list_ : stopped_by_.empty()) {
      suite.prepare(*job);
      return job;
    } else {
      release(*job);
      drop(*job);
    }
  }
}

void Scheduler::release(const Job& job) {
  pool_.give_back(slots_[job.suite].run.outline().claim, job.origin.devices);
  if (job.is_constrained) constraints_.finish(job.suite);
}

// The first that may start, and whose devices are free. A list takes those too, since the cases may
// depend on them.
std::optional<Job> Scheduler::take_job() {
  std::vector<bool> must_wait(slots_.size());
  for (auto job = queue_.begin(); job != queue_.end(); ++job) {
    if (must_wait[job->suite]) continue;
    job->is_constrained = job->request.action == Request::Action::run && stopped_by_.empty();
    const bool may_start = !job->is_constrained || constraints_.can_start(job->suite);
    auto devices = may_start ? pool_.take(slots_[job->suite].run.outline().claim) : std::nullopt;
    must_wait[job->suite] = !devices;
    if (!devices) continue;
    if (job->is_constrained) constraints_.start(job->suite);
    Job taken = std::move(*job);
    queue_.erase(job);
    taken.origin.devices = std::move(*devices);
    return taken;
  }
  return std::nullopt;
}

void Scheduler::finish(Job job, ProcessReport findings) {
  const std::size_t suite = job.suite;
  Slot& slot = slots_[suite];
  slot.run.add_seconds(findings.seconds);
  release(job);
  if (!selected_) {
    slot.listing = std::move(findings);
    --lists_awaited_;
  } else if (job.request.action == Request::Action::list) {
    follow(suite, slot.run.finish_late_list(std::move(findings)));
  } else {
    follow(suite, slot.run.finish_run(std::move(job), std::move(findings)));
  }
}

void Scheduler::drop(const Job& job) {
  if (!selected_) {
    --lists_awaited_;
  } else if (job.request.action == Request::Action::list) {
    follow(job.suite, slots_[job.suite].run.finish_late_list(std::nullopt));
  } else {
    follow(job.suite, {});
  }
}

void Scheduler::stop(const std::string& reason) {
  if (stopped_by_.empty()) stopped_by_ = reason;
}

RunFinished Scheduler::summary() const {
  return {.tally = state_.tally,
          .stopped_by = stopped_by_,
          .others_have_tests = selection_.others_have_tests(),
          .shard_sizes = selection_.shard_sizes(),
          .listing = selection_.listing()};
}

// Nothing may be reported until the ids have been checked.
void Scheduler::select() {
  std::vector<std::vector<std::size_t>> chosen(slots_.size());
  std::vector<bool> answers_for(slots_.size());
  for (std::size_t suite = 0; suite < slots_.size(); ++suite) {
    const Slot& slot = slots_[suite];
    if (slot.listing && !slot.listing->refusal.empty() && !state_.policy.for_pytest.empty()) {
      throw usage_error(
          sformat("neither this bundle nor pytest takes that: {}", slot.listing->refusal),
          "see --help and the suite's conftest.py; write a value that names tests as --flag=VALUE");
    }
    const auto* listed = slot.listing && slot.listing->listed ? &*slot.listing->listed : nullptr;
    if (slot.share != Share::none && listed != nullptr && !listed->empty()) {
      chosen[suite] = selection_.select(slot.run.outline(), *listed);
    } else {
      answers_for[suite] = selection_.pass_over(slot.run.outline());
    }
  }
  const std::vector<std::size_t> running = add_prerequisites(chosen);
  if (stopped_by_.empty()) {
    for (auto& text : selection_.check([this](NearestMatch& nearest) { offer_ids(nearest); })) {
      state_.sink(Warning{std::move(text)});
    }
    if (approve_) approve_(running);
  }
  std::vector<Batch> suites;
  for (std::size_t suite = 0; suite < slots_.size(); ++suite) {
    Slot& slot = slots_[suite];
    const bool runs_whole =
        slot.share != Share::none && open(slot, chosen[suite], answers_for[suite]);
    slot.listing.reset();
    Cases cases = slot.run.unsettled();
    if (runs_whole || !cases.empty()) {
      suites.push_back({suite, std::move(cases)});
    } else {
      slot.run.close();
    }
  }
  for (Job& job : jobs_for(std::move(suites), 0)) {
    ++slots_[job.suite].jobs;
    constraints_.open(job.suite);
    queue_.push_back(std::move(job));
  }
  check_failures();
}

// Gives the suites that will run. A prerequisite is always a plain program.
std::vector<std::size_t> Scheduler::add_prerequisites(
    std::vector<std::vector<std::size_t>>& chosen) {
  std::vector<bool> marked(slots_.size());
  for (std::size_t suite = 0; suite < slots_.size(); ++suite)
    marked[suite] = will_run(slots_[suite], chosen[suite]);
  constraints_.add_prerequisites(marked, [&](std::size_t suite) {
    Slot& slot = slots_[suite];
    if (selection_.is_deselected(slot.run.outline()) || !slot.listing) return false;
    slot.share = Share::some;
    chosen[suite] = {0};
    return will_run(slot, chosen[suite]);
  });
  std::vector<std::size_t> running;
  for (std::size_t suite = 0; suite < slots_.size(); ++suite) {
    if (marked[suite]) running.push_back(suite);
  }
  return running;
}

// A suite that gives no list counts, as the lack of a GPU may be why.
bool Scheduler::will_run(const Slot& slot, const std::vector<std::size_t>& chosen) {
  const SuiteOutline& outline = slot.run.outline();
  if (slot.share == Share::none || selection_.reason_to_skip(outline)) return false;
  if (!slot.listing || !slot.listing->listed) return true;
  if (slot.listing->listed->empty()) return !(outline.is_pytest() && slot.listing->filtered);
  return std::any_of(chosen.begin(), chosen.end(), [&](std::size_t place) {
    return !selection_.reason_to_skip(outline, slot.listing->listed->at(place));
  });
}

// Says whether the suite is to run without a list.
bool Scheduler::open(Slot& slot, const std::vector<std::size_t>& chosen, bool answers_for_it) {
  const SuiteOutline& outline = slot.run.outline();
  const RunPolicy& policy = state_.policy;
  if (!slot.listing) {
    const auto reason = selection_.reason_to_skip(outline);
    if (reason && answers_for_it) slot.run.add_own({{"", Outcome::skipped, *reason}});
    return !reason;
  }
  if (!slot.listing->listed || slot.listing->listed->empty()) {
    // A list that was only to share the cases out can be done without.
    if (slot.share == Share::all && !slot.listing->complete && !policy.list_only &&
        !policy.isolate && policy.rounds == 1) {
      return true;
    }
    slot.run.fail_to_list(*slot.listing);
    return false;
  }
  if (!policy.list_only) {
    slot.run.open(*slot.listing, chosen, selection_);
    return false;
  }
  for (const std::size_t place : chosen) {
    const Case& test = slot.listing->listed->at(place);
    if (test.defect.empty()) {
      state_.sink(CaseListed{outline.id_of(test), gtest_name(outline, test.name)});
    } else {
      slot.run.add_own({{"", Outcome::failed, test.defect}});
    }
  }
  return false;
}

void Scheduler::offer_ids(NearestMatch& nearest) const {
  for (const Slot& slot : slots_) {
    nearest.offer(slot.run.outline().id);
    if (!slot.listing || !slot.listing->listed) continue;
    for (const Case& test : *slot.listing->listed) nearest.offer(slot.run.outline().id_of(test));
  }
}

// What follows from a job goes first, so that one worker finishes a suite before the next.
void Scheduler::follow(std::size_t suite, std::vector<Job> jobs) {
  Slot& slot = slots_[suite];
  check_failures();
  if (--slot.jobs == 0 && jobs.empty() && stopped_by_.empty()) {
    if (Cases cases = slot.run.unsettled(); !cases.empty()) {
      jobs = jobs_for({{suite, std::move(cases)}}, slot.run.begin_next_round());
    }
  }
  slot.jobs += jobs.size();
  queue_.insert(queue_.begin(), std::make_move_iterator(jobs.begin()),
                std::make_move_iterator(jobs.end()));
  if (slot.jobs > 0) return;
  slot.run.close();
  constraints_.close(suite, slot.run.has_failed());
  check_failures();
}

std::vector<Job> Scheduler::jobs_for(std::vector<Batch> suites, std::size_t round) {
  std::vector<Job> jobs;
  for (Batch& batch : plan_batches(std::move(suites), state_.policy.in_round(round), estimate_)) {
    jobs.push_back(slots_[batch.suite].run.run_job(std::move(batch.cases)));
  }
  return jobs;
}

void Scheduler::check_failures() {
  const std::size_t most = state_.policy.max_failures;
  if (most != 0 && state_.failures >= most) stop("the limit of " + count_of(most, "failure"));
}

}  // namespace kpack
