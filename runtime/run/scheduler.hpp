// Decides which process comes next. It touches nothing outside itself, so tests can drive it
// through any history.
//
// Its promise is that each selected case gets exactly one outcome, and that no process that ended
// badly goes unreported. The lists that the selection needs all come first, so that a bad id is
// found before any test runs. A suite that is wanted whole, in one process, starts without a list.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/constraints.hpp"
#include "run/policy.hpp"
#include "run/selection.hpp"
#include "run/suite_run.hpp"

namespace kpack {

// The cases that one process is to run.
struct Batch {
  std::size_t suite = 0;
  Cases cases;  // Empty for a suite that has not been listed, and so runs whole.
  Grouping grouping = Grouping::together;
};

// Returns the seconds that a case took when it last ran, if that is known. The name "" stands for
// the whole suite.
using Estimate = std::function<std::optional<double>(std::size_t suite, const std::string& name)>;

// Takes one batch for each suite, and returns the batches to run, in order. For several workers,
// the longest come first, and a suite whose grouping is free is cut into pieces of similar length.
std::vector<Batch> plan_batches(std::vector<Batch> suites, const RunPolicy& policy,
                                const Estimate& estimate);

// Called before any test runs, with the indexes of the suites that will run. It throws to refuse.
using Approve = std::function<void(const std::vector<std::size_t>& suites)>;

class Scheduler {
 public:
  Scheduler(const std::vector<SuiteOutline>& suites, Selection selection, RunPolicy policy,
            Estimate estimate, EventSink sink, Approve approve = {});

  // Returns nothing if no job can start until another finishes. If none is running, the run is
  // over. Throws Fault::usage for a bad id.
  std::optional<Job> next();
  void finish(Job job, ProcessReport report);

  // No more tests start. Suites are still listed, to name the cases that were not run.
  void stop(const std::string& reason) {
    if (stopped_by_.empty()) stopped_by_ = reason;
  }
  // Stops the run if it reaches its limit with `count` failures in processes that still run.
  void expect_failures(std::size_t count);
  // No later process gets the device. A suite that cannot do without it fails, with `why`.
  void take_out(std::size_t device, const std::string& why) { pool_.take_out(device, why); }
  void stop_listing() { may_list_ = false; }
  // Why the run was stopped, by stop() or by too many failures. Empty until then.
  [[nodiscard]] const std::string& stopped_by() const { return stopped_by_; }

  [[nodiscard]] RunFinished summary() const;

 private:
  struct Slot {
    Slot(std::size_t index, const SuiteOutline& outline, RunState& state)
        : run(index, outline, state) {}

    SuiteRun run;
    Selection::Share share = Selection::Share::none;
    std::optional<ProcessReport> listing;  // Kept until the selection is made.
    std::size_t jobs = 0;                  // Jobs that are queued or running.
  };

  [[nodiscard]] bool needs_list(const Slot& slot) const;
  void select();
  bool will_run(const Slot& slot, const std::vector<std::size_t>& chosen);
  std::vector<std::size_t> add_prerequisites(std::vector<std::vector<std::size_t>>& chosen);
  [[nodiscard]] Claim claim_of(const Job& job) const;
  [[nodiscard]] bool runs_alone(const Job& job) const;
  std::optional<Job> take_job();
  [[nodiscard]] std::string obstacle_to(const Job& job) const;
  void release(const Job& job);
  bool open(Slot& slot, const std::vector<std::size_t>& chosen, bool is_owned_by_shard);
  void offer_ids(NearestMatch& nearest) const;
  void drop(const Job& job);
  [[nodiscard]] bool is_last_of_its_framework(const Slot& slot) const;
  void follow(std::size_t suite, std::vector<Job> jobs);
  void set_benchmarks_apart(std::vector<Batch>& suites) const;
  std::vector<Job> jobs_for(std::vector<Batch> suites, std::size_t round);
  void check_failures() { expect_failures(0); }

  RunState state_;
  Selection selection_;
  Estimate estimate_;
  Approve approve_;
  DevicePool pool_;
  Constraints constraints_;
  std::deque<Slot> slots_;
  std::deque<Job> queue_;
  std::size_t lists_awaited_ = 0;
  bool selected_ = false;
  bool may_list_ = true;
  std::string stopped_by_;
};

}  // namespace kpack
