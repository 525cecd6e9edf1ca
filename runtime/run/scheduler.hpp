// Decides which process comes next, and what the findings of each one mean. It touches nothing
// outside itself, so tests can drive it through any history.
//
// Its promise is that each selected case gets exactly one outcome, and that no process that ended
// badly goes unreported. A suite that is wanted whole starts without being listed. When a process
// ends early its verdicts are lost: the case that was running is blamed and the others run again,
// and where no case can be named, the batch is halved until one can.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/events.hpp"
#include "run/selection.hpp"

namespace kpack {

struct SuiteOutline {
  std::string id;
  bool has_cases = false;
};

struct RunPolicy {
  bool list_only = false;
  bool stop_at_failure = false;
};

struct Job {
  std::size_t suite = 0;
  Request request;
  bool recovers_verdicts = false;  // Its cases have run once, so it goes ahead after a stop.
};

class Scheduler {
 public:
  Scheduler(const std::vector<SuiteOutline>& suites, Selection selection, RunPolicy policy,
            EventSink sink);

  // Empty when the run is over. Each job must be finished before the next is asked for.
  std::optional<Job> next();
  void finish(const Job& job, Findings findings);
  // Takes the place of finish(). Failures that were seen stand, and all the rest is not run.
  void interrupt(int signal, Job under_way, const Findings& findings);

  [[nodiscard]] RunFinished summary() const { return {tally_, signal_}; }

 private:
  struct SuiteState {
    SuiteOutline outline;
    Tally tally;
    double seconds = 0;
    std::optional<Findings> early_end;      // Of the whole suite, awaiting its list.
    std::optional<CaseResult> unexplained;  // A bad end for which no case has been blamed yet.
    std::optional<CaseResult> own_result;   // Of the program as a whole.
  };

  void take_list(std::size_t suite, Findings findings);
  void take_failed_list(std::size_t suite, const Findings& findings);
  void take_verdicts(const Job& job, Findings findings);
  void recover(std::size_t suite, Strings cases, const Findings& findings);
  void settle_alike(std::size_t suite, const Strings& cases, CaseResult result);
  void queue_selected(std::size_t suite, const Strings& cases);
  void abandon(const Job& job);
  void settle(std::size_t suite, CaseResult result);
  void close_if_done(std::size_t suite);
  void emit(std::size_t suite, CaseResult result);
  [[nodiscard]] Job run_job(std::size_t suite, std::optional<Strings> cases) const;

  std::vector<SuiteState> suites_;
  Selection selection_;
  RunPolicy policy_;
  EventSink sink_;
  std::deque<Job> to_list_;  // Those that the selection waits for. They all come first.
  std::deque<Job> to_run_;
  bool selecting_ = true;
  bool stopped_ = false;
  int signal_ = 0;
  Tally tally_;
};

}  // namespace kpack
