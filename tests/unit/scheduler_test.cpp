// Drives the scheduler with imagined programs, through histories that real ones rarely give.
#include "run/scheduler.hpp"

#include <csignal>

#include "base/format.hpp"
#include "support.hpp"

namespace kpack {
namespace {

enum class Act { pass, skip, fail, crash, crash_once };

struct Program {
  Strings names;
  std::map<std::string, Act> acts;
  bool has_markers = true;
};

class Simulation {
 public:
  explicit Simulation(unsigned seed) : random_(seed) {
    const std::size_t suites = 1 + random_() % 3;
    const bool benign = random_() % 4 == 0;
    for (std::size_t suite = 0; suite < suites; ++suite) {
      outlines_.push_back({sformat("s{}", suite), true});
      Program& program = programs_.emplace_back(Program{.has_markers = random_() % 2 == 0});
      for (std::size_t left = 1 + random_() % 12; left > 0; --left) {
        const std::string& name =
            program.names.emplace_back(sformat("{}.c{}", left % 2 == 0 ? "Even" : "Odd", left));
        program.acts[name] =
            random_() % 3 != 0 ? Act::pass : static_cast<Act>(random_() % (benign ? 2 : 5));
      }
    }
  }

  RunFinished run(const std::string& keywords, RunPolicy policy, int interrupt_after = -1) {
    Selection selection({}, keywords);
    for (std::size_t suite = 0; suite < programs_.size(); ++suite) {
      for (const auto& [name, act] : programs_[suite].acts) {
        if (selection.select(outlines_[suite].id, name)) {
          selected[test_id(outlines_[suite].id, name)] = act;
        }
      }
    }
    Scheduler scheduler(outlines_, selection, policy,
                        [this](const Event& event) { record(event); });
    while (const auto job = scheduler.next()) {
      if (jobs++ == interrupt_after) {
        scheduler.interrupt(SIGINT, *job, perform(*job));
      } else {
        scheduler.finish(*job, perform(*job));
      }
    }
    return scheduler.summary();
  }

  std::map<std::string, Act> selected;
  std::map<std::string, Outcome> outcomes;
  bool anything_went_wrong = false;
  int jobs = 0;

 private:
  Findings perform(const Job& job) {
    Program& program = programs_[job.suite];
    if (job.request.action == Request::Action::list) {
      return {.complete = true, .listed = program.names};
    }
    Findings findings{.complete = true};
    for (const auto& name : job.request.cases.value_or(program.names)) {
      Act& act = program.acts.at(name);
      if (job.request.stop_at_failure && findings.ending.number != 0) {
        findings.results.push_back({name, Outcome::not_run});
        continue;
      }
      anything_went_wrong |= act >= Act::fail;
      if (act >= Act::crash) return crash(program, name, act);
      findings.results.push_back({name, act == Act::pass   ? Outcome::passed
                                        : act == Act::skip ? Outcome::skipped
                                                           : Outcome::failed});
      if (act == Act::fail) findings.ending.number = 1;
    }
    return findings;
  }

  static Findings crash(const Program& program, const std::string& name, Act& act) {
    if (act == Act::crash_once) act = Act::pass;
    Findings findings{.ending = {Ending::Kind::signalled, SIGSEGV}};
    if (program.has_markers) findings.running = CaseResult{name};
    return findings;
  }

  void record(const Event& event) {
    if (const auto* finished = std::get_if<CaseFinished>(&event)) {
      const std::string id = test_id(finished->suite, finished->result.name);
      EXPECT_TRUE(outcomes.emplace(id, finished->result.outcome).second) << id << " came twice";
      EXPECT_FALSE(closed_.contains(finished->suite)) << id << " came after its suite's end";
    } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
      EXPECT_TRUE(closed_.insert(suite->suite).second) << suite->suite << " ended twice";
    }
  }

  std::mt19937 random_;
  std::vector<SuiteOutline> outlines_;
  std::vector<Program> programs_;
  std::set<std::string> closed_;
};

constexpr unsigned seeds = 1500;

bool is_fair(Outcome outcome, Act act) {
  const std::map<Act, Outcome> due{{Act::pass, Outcome::passed},
                                   {Act::skip, Outcome::skipped},
                                   {Act::fail, Outcome::failed},
                                   {Act::crash, Outcome::crashed}};
  return act == Act::crash_once || outcome == due.at(act);
}

TEST(Scheduler, EachSelectedCaseGetsItsOwnOutcomeOnce) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    Simulation simulation(seed);
    const RunFinished end = simulation.run(seed % 2 == 0 ? "" : "odd", {});
    for (const auto& [id, act] : simulation.selected) {
      ASSERT_TRUE(simulation.outcomes.contains(id)) << id;
      EXPECT_TRUE(is_fair(simulation.outcomes[id], act)) << id;
    }
    for (const auto& [id, outcome] : simulation.outcomes) {
      EXPECT_TRUE(simulation.selected.contains(id) || !contains(id, "::")) << id;
    }
    EXPECT_EQ(end.exit_code() == 1, simulation.anything_went_wrong);
  }
}

TEST(Scheduler, AStopLeavesEachCaseAccountedFor) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    Simulation simulation(seed);
    const RunFinished end = simulation.run(seed % 2 == 0 ? "" : "odd", {.stop_at_failure = true});
    for (const auto& [id, act] : simulation.selected) {
      ASSERT_TRUE(simulation.outcomes.contains(id)) << id;
      EXPECT_TRUE(simulation.outcomes[id] == Outcome::not_run ||
                  is_fair(simulation.outcomes[id], act))
          << id;
    }
    EXPECT_EQ(end.tally.failed > 0, simulation.anything_went_wrong);
    EXPECT_TRUE(end.tally.not_run == 0 || end.tally.failed > 0);
  }
}

TEST(Scheduler, AnInterruptLeavesEachCaseOrItsSuiteAccountedFor) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    Simulation simulation(seed);
    const int after = static_cast<int>(seed % 5);
    const RunFinished end = simulation.run(seed % 2 == 0 ? "" : "odd", {}, after);
    for (const auto& named : simulation.selected) {
      EXPECT_TRUE(simulation.outcomes.contains(named.first) ||
                  simulation.outcomes.contains(named.first.substr(0, 2)))
          << named.first;
    }
    EXPECT_EQ(end.exit_code() == 130, simulation.jobs > after);
  }
}

TEST(Scheduler, ASuiteThatRunsWholeIsNotListed) {
  Scheduler scheduler({{"suite", true}}, {}, {}, [](const Event& /*event*/) {});
  const Job job = scheduler.next().value();
  EXPECT_EQ(job.request.action, Request::Action::run);
  scheduler.finish(job, {.complete = true, .results = {{"A.B", Outcome::passed}}});
  EXPECT_FALSE(scheduler.next());
  EXPECT_EQ(scheduler.summary().exit_code(), 0);
}

TEST(Scheduler, ACaseWithNoResultFails) {
  Scheduler scheduler({{"suite", true}}, Selection({"suite"}, ""), {},
                      [](const Event& /*event*/) {});
  scheduler.finish(scheduler.next().value(), {.complete = true, .listed = {"A.B", "A.C"}});
  scheduler.finish(scheduler.next().value(),
                   {.complete = true, .results = {{"A.B", Outcome::passed}}});
  EXPECT_EQ(scheduler.summary().tally.describe(), "1 passed, 1 failed, 0 skipped");
}

}  // namespace
}  // namespace kpack
