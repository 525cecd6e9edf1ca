// Tracks one suite through a run: the attempts at its cases, the results of its program as a whole,
// and the jobs that follow from each process that ends.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "run/attempt_log.hpp"
#include "run/selection.hpp"
#include "run/verdicts.hpp"

namespace kpack {

struct Job {
  std::size_t suite = 0;
  Request request;
  bool is_sequel = false;       // The process that should have run these cases ended early.
  bool only_confirms = false;   // The cases have results: see BatchVerdict::to_confirm.
  Origin origin;                // The runner fills in all but its devices.
  bool is_constrained = false;  // The job counts in the scheduler's Constraints.
  bool is_benchmark = false;    // It measures speed, and so shares no device.
  std::string health;           // What became of the process's devices, to show with a failure.
  bool lost_a_device = false;   // One of those devices is out of service.
};

// What all the suites of a run share.
struct RunState {
  RunPolicy policy;
  EventSink sink;
  Tally tally;
  std::size_t failures = 0;    // Includes failed cases that have rounds still to run.
  std::size_t kept_bytes = 0;  // The size of all output and messages kept so far.
  bool wants_sum_up = false;   // A process has asked for it, and no suite has done it since.
};

class SuiteRun {
 public:
  SuiteRun(std::size_t index, SuiteOutline outline, RunState& run)
      : index_(index), outline_(std::move(outline)), run_(run) {}
  SuiteRun(const SuiteRun&) = delete;
  SuiteRun& operator=(const SuiteRun&) = delete;

  [[nodiscard]] const SuiteOutline& outline() const { return outline_; }
  [[nodiscard]] Job list_job() const { return {index_, {Request::Action::list}}; }
  [[nodiscard]] Grouping grouping() const { return outline_.grouping(run_.policy); }
  // A job with no cases runs the whole suite.
  [[nodiscard]] Job run_job(Cases cases = {}) const;
  // Fills in what may have changed since the job was made.
  void prepare(Job& job) const;

  // Takes the cases at `places` in the suite's list, and settles the cases that are to be skipped.
  void open(ProcessReport& listing, const std::vector<std::size_t>& places, Selection& selection);
  // The cases that have a round still to run.
  [[nodiscard]] Cases unsettled() const;
  // Returns the new round's number. The first round is 0.
  std::size_t begin_next_round() { return ++round_; }
  [[nodiscard]] bool has_failed() const { return tally_.failed + tally_.not_run > 0; }
  // Call this for each process that ends, whatever its job.
  void take_note(const Job& job, const ProcessReport& report);

  // Returns true, and lets the earlier results stand, if `job` only confirms results of a suite
  // that has failed anyway.
  bool waive(const Job& job);
  // Later jobs leave out what the program has turned out not to support.
  void do_without(Unsupported what);
  // Returns the job that completes what the run's processes have left to it, if any have.
  std::optional<Job> take_sum_up_job();
  // These two return the jobs that follow.
  std::vector<Job> finish_run(Job job, ProcessReport report);
  // Takes a list that was requested after the selection, or nothing if there was no time to list.
  std::vector<Job> finish_late_list(std::optional<ProcessReport> report);
  // A suite that cannot be listed counts as one test.
  void fail_to_list(const ProcessReport& report);
  void add_program_result(CaseResult result, Origin origin = {});

  // Gives every case that is left its outcome, and ends the suite.
  void close();

 private:
  [[nodiscard]] bool may_be_partial(const ProcessReport& listing) const;
  void open(ProcessReport& listing);
  void open(std::vector<Case> cases);
  void learn_from(const ProcessReport& listing, std::size_t selected);
  void finish_sum_up(const Job& job, const ProcessReport& report);
  std::vector<Job> apply(const Job& job, ProcessReport report);
  void add_jobs(Cases cases, bool is_independent, std::vector<Job>& jobs) const;
  [[nodiscard]] bool has_shunned_gpu() const;
  [[nodiscard]] std::string gpu_objection(const std::string& loss) const;
  void add_gpu_findings(const Job& job, CaseResult& result) const;
  void limit_size(CaseResult& result);
  void emit(CaseFinished event);

  std::size_t index_;
  SuiteOutline outline_;
  RunState& run_;
  std::optional<AttemptLog> attempts_;
  std::optional<std::pair<Job, ProcessReport>> awaiting_list_;  // An unlisted run that ended early.
  std::vector<Attempt> program_results_;
  Strings listed_keys_;
  Strings keywords_;
  std::size_t round_ = 0;
  bool can_stop_ = true;  // The program obeys a request to stop at a failure.
  bool has_tried_patterns_ = false;
  bool can_stream_ = true;      // The program can give a live report.
  std::size_t whole_size_ = 0;  // The number of cases in a batch that needs no filter, or 0.
  bool needs_full_names_ = false;
  bool can_select_cases_ = true;  // False if the program ran cases but cannot list them.
  bool whole_ = false;            // Every case of the program is selected.
  bool has_run_cases_ = false;
  std::string loss_;  // Job::health of the first process that lost a device.
  bool opened_gpu_ = false;
  bool loaded_device_code_ = false;
  Tally tally_;
  double seconds_ = 0;
};

}  // namespace kpack
