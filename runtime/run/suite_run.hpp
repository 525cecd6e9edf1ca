// One suite's part in a run: its ledger, what is said of the program as a whole, and the batches
// that each of its processes leads to.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "run/attempt_log.hpp"
#include "run/selection.hpp"
#include "run/triage.hpp"

namespace kpack {

struct Job {
  std::size_t suite = 0;
  Request request;
  std::size_t mystery = 0;      // The one that it may explain, if any.
  Origin origin;                // The runner fills in all but its devices.
  bool is_constrained = false;  // It counts in the scheduler's Constraints.
};

// What all the suites of a run share.
struct RunState {
  RunPolicy policy;
  EventSink sink;
  Tally tally;
  std::size_t failures = 0;    // With those that have rounds still to run.
  std::size_t kept_bytes = 0;  // Of output and messages.
};

class SuiteRun {
 public:
  SuiteRun(std::size_t index, SuiteOutline outline, RunState& run);
  SuiteRun(const SuiteRun&) = delete;
  SuiteRun& operator=(const SuiteRun&) = delete;
  ~SuiteRun() = default;

  [[nodiscard]] const SuiteOutline& outline() const { return outline_; }
  [[nodiscard]] Job list_job() const;
  // Without cases, it runs the whole suite.
  [[nodiscard]] Job run_job(Cases cases = {}) const;
  // Fills in what may have changed since the job was made.
  void prepare(Job& job) const;

  // Takes its list, and the places of the selected cases there, which the skip file may hold back.
  void open(ProcessReport& listing, const std::vector<std::size_t>& places, Selection& selection);
  // Those that have a round still to run.
  [[nodiscard]] Cases unsettled() const;
  // Gives its number, from 0.
  std::size_t begin_next_round() { return ++round_; }
  [[nodiscard]] bool has_failed() const { return tally_.failed + tally_.not_run > 0; }
  void add_seconds(double seconds) { seconds_ += seconds; }

  // Each gives the jobs that follow.
  std::vector<Job> finish_run(Job job, ProcessReport findings);
  // For a list that was asked for after the selection. It is empty if there was no time for one.
  std::vector<Job> finish_late_list(std::optional<ProcessReport> findings);
  // A suite that cannot be listed counts as one test.
  void fail_to_list(const ProcessReport& findings);
  void add_own(Attempt attempt);

  // Gives every case that is left its outcome, and ends the suite.
  void close();

 private:
  [[nodiscard]] bool may_be_partial(const ProcessReport& listing) const;
  void open(ProcessReport& listing);
  void open(std::vector<Case> cases);
  void learn_from(const ProcessReport& listing, std::size_t selected);
  std::vector<Job> apply(const Job& job, ProcessReport findings);
  void follow_mystery(const Job& job, const Triage& triage, double seconds);
  void limit_size(CaseResult& result);
  void emit(CaseFinished event);

  std::size_t index_;
  SuiteOutline outline_;
  RunState& run_;
  std::optional<AttemptLog> attempts_;
  std::optional<std::pair<Job, ProcessReport>> awaiting_list_;  // A whole run that ended early.
  std::vector<Attempt> own_;
  std::map<std::size_t, std::pair<UnattributedFailure, Origin>> mysteries_;
  std::size_t last_mystery_ = 0;
  Strings listed_keys_;
  std::size_t round_ = 0;
  bool can_stop_ = true;
  bool needs_names_ = false;
  bool steerable_ = true;
  bool whole_ = false;
  Tally tally_;
  double seconds_ = 0;
};

}  // namespace kpack
