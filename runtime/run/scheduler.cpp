#include "run/scheduler.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr double unknown_seconds = 1;
constexpr double least_seconds = 0.001;
// Several pieces for each worker make up for bad estimates. But each piece starts a process, which
// takes a tenth of a second with a GPU's BLAS library, so a piece must be long enough to repay
// that.
constexpr double pieces_for_each_worker = 4;
constexpr double seconds_worth_a_start = 1;

struct Piece {
  Batch batch;
  double seconds = 0;

  void add(const Case* test, double its_seconds) {
    batch.cases.push_back(test);
    seconds += its_seconds;
  }
};

// Adds the pieces of `suite`. If its grouping is free, each takes about `length` seconds.
void add_pieces(const Batch& suite, double length, const auto& seconds_of,
                std::vector<Piece>& pieces) {
  pieces.push_back({{suite.suite}});
  const bool is_apart = suite.grouping == Grouping::apart;
  std::map<std::string_view, std::size_t> piece_of_group;
  for (const Case* test : suite.cases) {
    const double seconds = seconds_of(suite, test);
    if (const auto piece = piece_of_group.find(test->group); piece != piece_of_group.end()) {
      pieces[piece->second].add(test, seconds);
      continue;
    }
    const bool is_full = is_apart || (suite.grouping == Grouping::free &&
                                      pieces.back().seconds + seconds / 2 > length);
    if (is_full && !pieces.back().batch.cases.empty()) pieces.push_back({{suite.suite}});
    pieces.back().add(test, seconds);
    if (!test->group.empty() && !is_apart) piece_of_group[test->group] = pieces.size() - 1;
  }
}

void put_in_order(std::vector<Piece>& pieces, const RunPolicy& policy, std::mt19937& random) {
  if (policy.shuffle_seed != 0) {
    std::shuffle(pieces.begin(), pieces.end(), random);
  } else if (policy.workers > 1) {
    std::ranges::stable_sort(pieces, std::greater{}, &Piece::seconds);
  }
}

using Share = Selection::Share;

// Only the framework can tell whether it knows a forwarded flag, and it does so when listing.
void check_forwarded_flags(const Framework& framework, const ProcessReport& listing) {
  const auto* end = std::get_if<EndedInSetUp>(&listing.framework_end);
  if (end == nullptr || end->usage_error.empty()) return;
  throw usage_error(
      sformat("neither this bundle nor {} takes that: {}", framework.title, end->usage_error),
      "see --help and the suite's own options; write a value that names tests as --flag=VALUE");
}

}  // namespace

std::vector<Batch> plan_batches(std::vector<Batch> suites, const RunPolicy& policy,
                                const Estimate& estimate) {
  const auto seconds_of = [&](const Batch& suite, const Case* test) {
    const auto known =
        policy.workers > 1 && estimate ? estimate(suite.suite, test->name) : std::nullopt;
    return std::max(known.value_or(unknown_seconds), least_seconds);
  };
  std::mt19937 random(policy.shuffle_seed);
  double total = 0;
  for (Batch& suite : suites) {
    if (policy.shuffle_seed != 0) std::shuffle(suite.cases.begin(), suite.cases.end(), random);
    for (const Case* test : suite.cases) total += seconds_of(suite, test);
  }
  const double share = total / static_cast<double>(policy.workers);
  const double least = std::min(share, seconds_worth_a_start);
  const double piece_length =
      policy.workers == 1 ? total : std::max(share / pieces_for_each_worker, least);

  std::vector<Piece> pieces;
  for (const Batch& suite : suites) {
    add_pieces(suite, piece_length, seconds_of, pieces);
    if (!suite.cases.empty() || policy.workers == 1) continue;
    const auto known = estimate ? estimate(suite.suite, "") : std::nullopt;
    pieces.back().seconds = known.value_or(std::numeric_limits<double>::max());  // It may be long.
  }
  put_in_order(pieces, policy, random);
  std::vector<Batch> batches;
  batches.reserve(pieces.size());
  for (Piece& piece : pieces) batches.push_back(std::move(piece.batch));
  return batches;
}

Scheduler::Scheduler(const std::vector<SuiteOutline>& suites, Selection selection, RunPolicy policy,
                     Estimate estimate, EventSink sink, Approve approve)
    : state_{std::move(policy), std::move(sink)},
      selection_(std::move(selection)),
      estimate_(std::move(estimate)),
      approve_(std::move(approve)),
      constraints_(suites, state_.policy.workers) {
  selection_.learn_ids(suites);
  selection_.plan_shards(suites);
  // A case may have been named without its suite. Only the lists can say what was meant.
  const bool list_all = selection_.has_stray_id(suites);
  for (const SuiteOutline& outline : suites) {
    Slot& slot = slots_.emplace_back(slots_.size(), outline, state_);
    slot.share = selection_.share_of(outline);
    if (auto cases = outline.known_cases()) {
      slot.listing = {.framework_end = Finished{}, .listed = std::move(cases)};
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
          (policy.list_only || (policy.workers > 1 && slot.run.grouping() == Grouping::free) ||
           policy.isolate || policy.rounds > 1 || policy.shuffle_seed != 0 ||
           !policy.arguments.empty() ||
           (!policy.forwarded_flags.empty() && slot.run.outline().selects_own_cases())));
}

std::optional<Job> Scheduler::next() {
  for (;;) {
    if (lists_awaited_ == 0 && !std::exchange(selected_, true)) select();
    auto job = take_job();
    if (!job) return std::nullopt;
    SuiteRun& suite = slots_[job->suite].run;
    if (!stopped_by_.empty() && job->request.runs_cases() && job->request.cases.empty())
      job->request = suite.list_job().request;
    if (const std::string obstacle = obstacle_to(*job); !obstacle.empty()) {
      finish(std::move(*job), {{Ending::Kind::not_started, 0, obstacle}});
    } else if (job->request.runs_cases() ? stopped_by_.empty() && !suite.waive(*job) : may_list_) {
      suite.prepare(*job);
      return job;
    } else {
      drop(*job);
    }
  }
}

// Returns why `job` cannot start, or "". A list is taken with whatever devices are left, so that
// each case can be reported.
std::string Scheduler::obstacle_to(const Job& job) const {
  if (!job.is_constrained) return {};
  if (const std::string setup = constraints_.failed_setup(job.suite); !setup.empty())
    return sformat("its fixture's set-up, {}, failed", setup);
  return pool_.why_too_few(slots_[job.suite].run.outline().least);
}

// A benchmark gets a whole device, even if its suite asks only for a share.
Claim Scheduler::claim_of(const Job& job) const {
  Claim claim = slots_[job.suite].run.outline().claim;
  if (job.is_benchmark) claim.amount = std::max(claim.amount, 1.0);
  return claim;
}

bool Scheduler::runs_alone(const Job& job) const {
  return job.is_benchmark && !slots_[job.suite].run.outline().can_reserve_card;
}

void Scheduler::release(const Job& job) {
  pool_.give_back(claim_of(job), job.origin.devices);
  if (job.is_constrained) constraints_.finish(job.suite, runs_alone(job));
}

// Takes the first queued job that may start and whose devices are free. A job that only lists takes
// devices too, since a program's cases may depend on its devices.
std::optional<Job> Scheduler::take_job() {
  std::vector<bool> must_wait(slots_.size());
  for (auto job = queue_.begin(); job != queue_.end(); ++job) {
    if (must_wait[job->suite]) continue;
    job->is_constrained = job->request.runs_cases() && stopped_by_.empty();
    const bool may_start =
        !job->is_constrained || constraints_.can_start(job->suite, runs_alone(*job));
    auto devices = may_start ? pool_.take(claim_of(*job)) : std::nullopt;
    must_wait[job->suite] = !devices;
    if (!devices) continue;
    if (job->is_constrained) constraints_.start(job->suite, runs_alone(*job));
    Job taken = std::move(*job);
    queue_.erase(job);
    taken.origin.devices = std::move(*devices);
    return taken;
  }
  return std::nullopt;
}

void Scheduler::finish(Job job, ProcessReport report) {
  const std::size_t suite = job.suite;
  Slot& slot = slots_[suite];
  slot.run.take_note(job, report);
  release(job);
  if (report.refusal) throw usage_error(report.refusal->problem, report.refusal->remedy);
  if (report.was_quit) stop("quitting the debugger");
  if (report.unsupported != Unsupported::nothing) {
    slot.run.do_without(report.unsupported);
    queue_.push_front(std::move(job));
  } else if (!selected_) {
    slot.listing = std::move(report);
    --lists_awaited_;
  } else if (job.request.lists()) {
    follow(suite, slot.run.finish_late_list(std::move(report)));
  } else {
    follow(suite, slot.run.finish_run(std::move(job), std::move(report)));
  }
}

void Scheduler::drop(const Job& job) {
  release(job);
  if (!selected_) {
    --lists_awaited_;
  } else if (job.request.lists()) {
    follow(job.suite, slots_[job.suite].run.finish_late_list(std::nullopt));
  } else {
    follow(job.suite, {});
  }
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
  std::vector<bool> owned_by_shard(slots_.size());
  std::vector<std::size_t> fixtures_last(slots_.size());
  std::iota(fixtures_last.begin(), fixtures_last.end(), 0);
  std::stable_partition(fixtures_last.begin(), fixtures_last.end(), [&](std::size_t suite) {
    return !slots_[suite].run.outline().setup().ordering.is_fixture;
  });
  for (const std::size_t suite : fixtures_last) {
    const Slot& slot = slots_[suite];
    if (slot.listing && !state_.policy.forwarded_flags.empty())
      check_forwarded_flags(*slot.run.outline().framework, *slot.listing);
    const auto* listed = slot.listing && slot.listing->listed ? &*slot.listing->listed : nullptr;
    if (slot.share != Share::none && listed != nullptr && !listed->empty()) {
      chosen[suite] = selection_.select(slot.run.outline(), *listed);
    } else {
      owned_by_shard[suite] = selection_.pass_over(slot.run.outline());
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
        slot.share != Share::none && open(slot, chosen[suite], owned_by_shard[suite]);
    slot.listing.reset();
    Cases cases = slot.run.unsettled();
    if (runs_whole || !cases.empty()) {
      suites.push_back({suite, std::move(cases), slot.run.grouping()});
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

// Selects the prerequisites of the chosen cases, and returns every suite that will run. A
// prerequisite is always a plain program, so its only case has index 0.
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

// A suite that failed to list counts as running, since the lack of a GPU may be the cause.
bool Scheduler::will_run(const Slot& slot, const std::vector<std::size_t>& chosen) {
  const SuiteOutline& outline = slot.run.outline();
  if (slot.share == Share::none || selection_.reason_to_skip(outline)) return false;
  if (!slot.listing || !slot.listing->listed) return true;
  if (slot.listing->listed->empty())
    return !(outline.selects_own_cases() && slot.listing->list_was_filtered);
  return std::any_of(chosen.begin(), chosen.end(), [&](std::size_t place) {
    return !selection_.reason_to_skip(outline, slot.listing->listed->at(place));
  });
}

// Hands the chosen cases to the suite, or reports why it has none. Returns true if the suite is to
// run whole, without a list.
bool Scheduler::open(Slot& slot, const std::vector<std::size_t>& chosen, bool is_owned_by_shard) {
  const SuiteOutline& outline = slot.run.outline();
  const RunPolicy& policy = state_.policy;
  if (!slot.listing) {
    const auto reason = selection_.reason_to_skip(outline);
    if (reason && is_owned_by_shard) slot.run.add_program_result({"", Outcome::skipped, *reason});
    return !reason;
  }
  if (!slot.listing->listed || slot.listing->listed->empty()) {
    // If the list was only needed to divide the cases among workers, the suite can run without it.
    if (slot.share == Share::all && !slot.listing->finished() && !policy.list_only &&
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
    if (test.load_error.empty()) {
      state_.sink(CaseListed{outline.id_of(test), gtest_name(outline, test.name)});
    } else {
      slot.run.add_program_result({"", Outcome::failed, test.load_error});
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

bool Scheduler::is_last_of_its_framework(const Slot& slot) const {
  return slot.run.outline().selects_own_cases() &&
         std::ranges::none_of(slots_, [&](const Slot& other) {
           return other.jobs > 0 && other.run.outline().framework == slot.run.outline().framework;
         });
}

// Queues the `jobs` that follow from a job of `suite` that has ended. They go first, so that a
// single worker finishes one suite before it starts the next.
void Scheduler::follow(std::size_t suite, std::vector<Job> jobs) {
  Slot& slot = slots_[suite];
  check_failures();
  if (--slot.jobs == 0 && jobs.empty() && stopped_by_.empty()) {
    if (Cases cases = slot.run.unsettled(); !cases.empty()) {
      jobs =
          jobs_for({{suite, std::move(cases), slot.run.grouping()}}, slot.run.begin_next_round());
    }
  }
  if (slot.jobs == 0 && jobs.empty() && state_.wants_sum_up && is_last_of_its_framework(slot)) {
    if (auto job = slot.run.take_sum_up_job()) jobs.push_back(std::move(*job));
  }
  slot.jobs += jobs.size();
  queue_.insert(queue_.begin(), std::make_move_iterator(jobs.begin()),
                std::make_move_iterator(jobs.end()));
  if (slot.jobs > 0) return;
  slot.run.close();
  constraints_.close(suite);
  if (slot.run.has_failed()) constraints_.note_failure(slot.run.outline().id);
  check_failures();
}

// Where a suite's cases may be divided, its benchmarks get batches of their own. Otherwise every
// batch might hold a benchmark, and none could run beside another.
void Scheduler::set_benchmarks_apart(std::vector<Batch>& suites) const {
  std::vector<Batch> benchmarks;
  for (Batch& batch : suites) {
    if (batch.grouping != Grouping::free || state_.policy.workers == 1) continue;
    const SuiteOutline& outline = slots_[batch.suite].run.outline();
    auto& cases = batch.cases;
    const auto measuring = std::stable_partition(cases.begin(), cases.end(), [&](const Case* test) {
      return test->labels.empty() || !test->group.empty() || !outline.is_benchmark(*test);
    });
    if (measuring == cases.begin() || measuring == cases.end()) continue;
    benchmarks.push_back({batch.suite, {measuring, cases.end()}, batch.grouping});
    cases.erase(measuring, cases.end());
  }
  std::ranges::move(benchmarks, std::back_inserter(suites));
}

std::vector<Job> Scheduler::jobs_for(std::vector<Batch> suites, std::size_t round) {
  set_benchmarks_apart(suites);
  std::vector<Job> jobs;
  for (Batch& batch : plan_batches(std::move(suites), state_.policy.in_round(round), estimate_)) {
    jobs.push_back(slots_[batch.suite].run.run_job(std::move(batch.cases)));
  }
  return jobs;
}

void Scheduler::expect_failures(std::size_t count) {
  const std::size_t most = state_.policy.max_failures;
  const std::size_t certain = state_.failures + (state_.policy.retries == 0 ? count : 0);
  if (most != 0 && certain >= most) stop("the limit of " + count_of(most, "failure"));
}

}  // namespace kpack
