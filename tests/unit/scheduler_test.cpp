// Drives the scheduler with simulated programs, through histories that real programs rarely give.
#include "run/scheduler.hpp"

#include <csignal>
#include <set>

#include "base/format.hpp"
#include "simulation.hpp"
#include "support.hpp"

namespace kpack {
namespace {

constexpr unsigned seeds = 1500;

RunPolicy any_policy(std::mt19937& random) {
  return {.workers = 1 + random() % 2 * (random() % 5),
          .retries = random() % 3,
          .rounds = 1 + random() % 2 * (random() % 3),
          .isolate = random() % 6 == 0,
          .batch = random() % 3 == 0,
          .shuffle_seed = random() % 4 == 0 ? 7U : 0U};
}

// The outcome that a case must get, or nothing if that depends on the order of events.
std::optional<Outcome> due_outcome(Act act, const RunPolicy& policy) {
  const std::map<Act, Outcome> due{{Act::pass, Outcome::passed}, {Act::skip, Outcome::skipped},
                                   {Act::fail, Outcome::failed}, {Act::crash, Outcome::crashed},
                                   {Act::exit, Outcome::exited}, {Act::hang, Outcome::timed_out}};
  if (due.contains(act)) return due.at(act);
  if (policy.retries > 0) return Outcome::passed;
  return std::nullopt;
}

TEST(Scheduler, AcrossAllShardsEachSelectedCaseGetsItsOwnOutcomeOnce) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const RunPolicy policy = any_policy(random);
    const std::size_t shards = 1 + random() % 2 * (random() % 6);
    const bool odd_only = random() % 2 == 0;
    std::map<std::string, Outcome> outcomes;
    for (std::size_t index = 1; index <= shards; ++index) {
      Simulation shard(seed);
      shard.run({.keywords = odd_only ? "odd" : "", .shard = {index, shards, seed % 3 == 0}},
                policy);
      for (const auto& [id, test] : shard.finished) {
        if (!shard.acts.contains(id)) continue;  // The program as a whole.
        ASSERT_TRUE(outcomes.emplace(id, test.result.outcome).second) << id << " is in two shards";
      }
    }
    const Simulation planned(seed);
    for (const auto& [id, act] : planned.acts) {
      const bool selected = !odd_only || contains(id, "Odd");
      ASSERT_EQ(outcomes.contains(id), selected) << id;
      // A case that failed on a poisoned GPU, as it does in place, is not excused by a skip.
      if (selected && !(planned.uses_gpu && act == Act::skip && outcomes[id] == Outcome::failed)) {
        EXPECT_EQ(outcomes[id], due_outcome(act, policy).value_or(outcomes[id])) << id;
      }
    }
  }
}

TEST(Scheduler, NothingThatWentWrongGoesUntold) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const RunPolicy policy = any_policy(random);
    Simulation simulation(seed);
    const RunFinished end = simulation.run({}, policy);
    bool any_flaky = false;
    for (const auto& [id, test] : simulation.finished) {
      any_flaky |= test.flaky;
      if (test.result.outcome != Outcome::passed) continue;
      const auto passes =
          std::count_if(test.attempts.begin(), test.attempts.end(), [](const auto& attempt) {
            return attempt.counts && attempt.result.outcome == Outcome::passed;
          });
      EXPECT_EQ(passes, policy.rounds) << id;
    }
    EXPECT_EQ(end.exit_code() == 1 || any_flaky, simulation.anything_went_wrong);
    EXPECT_EQ(end.tally.not_run, 0U);
    EXPECT_EQ(end.tally.total(), simulation.finished.size());
  }
}

TEST(Scheduler, WithoutAGpuOrRetriesNoCaseRunsTwice) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Simulation simulation(seed);
    simulation.uses_gpu = false;
    simulation.run({}, {.workers = 1 + seed % 3});
    for (const auto& [id, act] : simulation.acts)
      ASSERT_EQ(simulation.times_run[id], 1U) << id << " with the seed " << seed;
  }
}

TEST(Scheduler, TooManyFailuresLeaveEachCaseAccountedFor) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    RunPolicy policy = any_policy(random);
    policy.max_failures = 1 + random() % 3;
    Simulation simulation(seed);
    const RunFinished end = simulation.run({}, policy);
    for (const auto& [id, act] : simulation.acts) {
      ASSERT_TRUE(simulation.finished.contains(id)) << id;
      const Outcome outcome = simulation.finished[id].result.outcome;
      EXPECT_TRUE(outcome != Outcome::passed ||
                  due_outcome(act, policy).value_or(outcome) == outcome)
          << id;
    }
    EXPECT_EQ(end.tally.failed >= policy.max_failures, !end.stopped_by.empty());
    EXPECT_TRUE(end.tally.not_run == 0 || !end.stopped_by.empty());
  }
}

TEST(Scheduler, AnInterruptLeavesEachCaseOrItsSuiteAccountedFor) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Simulation simulation(seed);
    simulation.interrupt_after = seed % 7;
    simulation.time_to_list = seed % 2 == 0;
    const RunFinished end = simulation.run({}, any_policy(random));
    for (const auto& named : simulation.acts) {
      const std::string suite = named.first.substr(0, named.first.find(':'));
      EXPECT_TRUE(simulation.finished.contains(named.first) ||
                  (!simulation.time_to_list && simulation.finished.contains(suite)))
          << named.first;
    }
    EXPECT_TRUE(simulation.jobs <= simulation.interrupt_after || end.exit_code() == 1);
  }
}

TEST(Scheduler, ASuiteThatRunsWholeIsNotListed) {
  Scheduler scheduler({{"suite", &gtest_framework()}}, Selection({.ids = {"suite"}}), {}, {},
                      [](const Event& /*event*/) {});
  const Job job = scheduler.next().value();
  EXPECT_EQ(job.request.action, Request::Action::run);
  scheduler.finish(
      job,
      {.framework_end = Finished{}, .listed = {{{"A.B"}}}, .results = {{"A.B", Outcome::passed}}});
  EXPECT_FALSE(scheduler.next());
  EXPECT_EQ(scheduler.summary().exit_code(), 0);
}

TEST(Scheduler, ACaseWithNoResultFails) {
  Scheduler scheduler({{"suite", &gtest_framework()}}, Selection({.keywords = "a"}), {}, {},
                      [](const Event& /*event*/) {});
  scheduler.finish(scheduler.next().value(),
                   {.framework_end = Finished{}, .listed = {{{"A.B"}, {"A.C"}}}});
  scheduler.finish(scheduler.next().value(),
                   {.framework_end = Finished{}, .results = {{"A.B", Outcome::passed}}});
  EXPECT_EQ(scheduler.summary().tally.describe(), "1 passed, 1 failed, 0 skipped");
}

// Starts every job that can start, and returns their suites' indexes.
std::vector<std::size_t> started_together(const std::vector<SuiteOutline>& suites) {
  Scheduler scheduler(suites, Selection(), {.workers = 8}, {}, [](const Event& /*event*/) {});
  std::vector<std::size_t> started;
  while (const auto job = scheduler.next()) started.push_back(job->suite);
  return started;
}

TEST(Scheduler, ABenchmarkSharesNoGpuAndLeavesTheOthersFree) {
  const auto on_a_quarter = [](const char* id, Strings labels) {
    return SuiteOutline{.id = id,
                        .framework = &plain_framework(),
                        .claim = {{0, 1}, 0.25},
                        .labels = std::move(labels),
                        .can_reserve_card = true};
  };
  std::vector suites{on_a_quarter("speed", {"Benchmark"})};
  for (const char* id : {"a", "b", "c", "d", "e"}) suites.push_back(on_a_quarter(id, {}));
  EXPECT_EQ(started_together(suites), (std::vector<std::size_t>{0, 1, 2, 3, 4}));
  suites.front().can_reserve_card = false;
  EXPECT_EQ(started_together(suites), std::vector<std::size_t>{0});
}

TEST(Scheduler, ASuitesBenchmarksAreSetApartFromItsOtherCases) {
  Scheduler scheduler({{"suite", &gtest_framework()}}, Selection(), {.workers = 2, .batch = true},
                      {}, [](const Event& /*event*/) {});
  std::vector<Case> cases(64);
  for (std::size_t number = 0; number < cases.size(); ++number)
    cases[number] = {sformat("A.{}", number), number % 4 == 0 ? Strings{"benchmark"} : Strings{}};
  scheduler.finish(scheduler.next().value(), {.framework_end = Finished{}, .listed = cases});
  std::size_t most_at_once = 0;
  for (std::vector<Job> running; true; running.clear()) {
    while (auto job = scheduler.next()) running.push_back(std::move(*job));
    if (running.empty()) break;
    most_at_once = std::max(most_at_once, running.size());
    for (const Job& job : running) {
      ProcessReport report{.framework_end = Finished{}};
      for (const Case* test : job.request.cases) {
        EXPECT_TRUE(test->labels.empty() || running.size() == 1) << test->name;
        report.results.push_back({test->name, Outcome::passed});
      }
      scheduler.finish(job, report);
    }
  }
  EXPECT_EQ(most_at_once, 2);
  EXPECT_EQ(scheduler.summary().tally.passed, 64);
}

// Judges a process that was given the cases a, b and c, and describes the verdict. An attempt that
// does not count is in brackets, and each batch to run again follows a ">".
std::string judged(ProcessReport report, const RunPolicy& policy = {}) {
  const AttemptLog log({{"a"}, {"b"}, {"c"}}, policy, {});
  const BatchVerdict verdict =
      judge_batch({.cases = log.unsettled()}, std::move(report), {}, log, policy);
  Strings parts;
  for (const auto& [test, attempt] : verdict.attempts) {
    const std::string text = sformat("{}={}", test->name, to_string(attempt.result.outcome));
    parts.push_back(attempt.counts ? text : "(" + text + ")");
  }
  for (const Attempt& attempt : verdict.program_results)
    parts.push_back(sformat("program={}", to_string(attempt.result.outcome)));
  std::vector<Cases> batches = verdict.yet_to_run;
  batches.insert(batches.end(), {verdict.to_confirm, verdict.suspects});
  for (const Cases& cases : batches) {
    if (!cases.empty()) parts.emplace_back(">");
    for (const Case* test : cases) parts.back() += test->name;
  }
  return join(parts, " ");
}

const Ending crash{Ending::Kind::signalled, SIGSEGV};
const Ending exit_1{Ending::Kind::exited, 1};

TEST(Verdicts, AnEarlyEndIsChargedByWhereItHappened) {
  const auto ended = [](FrameworkEnd end, const Ending& ending = crash) {
    return judged({.ending = ending, .framework_end = std::move(end)});
  };
  EXPECT_EQ(ended(EndedInCase{{"b"}}), "b=crashed >ac");
  const std::string none_ran = "a=not_run b=not_run c=not_run program=crashed";
  EXPECT_EQ(ended(EndedInCase{{"B"}}), "b=not_run program=crashed >ac");
  EXPECT_EQ(ended(EndedInCase{{"other"}}), none_ran);
  EXPECT_EQ(ended(EndedInSetUp{}), none_ran);
  EXPECT_EQ(ended(EndedInSetUp{.prefix = "b"}), "b=not_run program=crashed >ac");
  EXPECT_EQ(ended(EndedInSetUp{}, {Ending::Kind::exited, 77}), "a=skipped b=skipped c=skipped");
  EXPECT_EQ(ended(EndedBetweenCases{}), "program=crashed >ab >c");
  EXPECT_EQ(ended(EndedElsewhere{}), none_ran);
}

TEST(Verdicts, APassBeforeACrashRunsAgainOnlyIfARetryCouldEndGreen) {
  const ProcessReport report{
      .ending = crash, .framework_end = EndedInCase{{"b"}}, .results = {{"a", Outcome::passed}}};
  EXPECT_EQ(judged(report), "a=passed b=crashed >c");
  EXPECT_EQ(judged(report, {.retries = 1}), "(a=passed) b=crashed >c >a");
}

TEST(Verdicts, ALaterFailureRunsAgainOnlyOnAGpuAndInACleanTree) {
  ProcessReport report{
      .ending = exit_1,
      .framework_end = Finished{},
      .results = {{"a", Outcome::failed}, {"b", Outcome::failed}, {"c", Outcome::passed}},
      .may_have_written = false};
  EXPECT_EQ(judged(report), "a=failed b=failed c=passed");
  report.may_have_used_gpu = true;
  EXPECT_EQ(judged(report), "a=failed (b=failed) c=passed >b");
  report.may_have_written = true;
  EXPECT_EQ(judged(report), "a=failed b=failed c=passed");
}

TEST(AttemptLog, ASecondRunCanOnlyImproveAResult) {
  const auto after = [](Outcome first, Outcome second) {
    const RunPolicy policy;
    Outcome verdict = Outcome::not_run;
    AttemptLog log({{"a"}}, policy, [&](const auto& test) { verdict = test.result.outcome; });
    const Case& test = *log.unsettled().front();
    log.record(test, {.result = {.outcome = first}, .counts = false});
    log.record(test, {.result = {.outcome = second}});
    return verdict;
  };
  EXPECT_EQ(after(Outcome::failed, Outcome::passed), Outcome::passed);
  EXPECT_EQ(after(Outcome::failed, Outcome::skipped), Outcome::failed);
  EXPECT_EQ(after(Outcome::passed, Outcome::failed), Outcome::passed);
  EXPECT_EQ(after(Outcome::skipped, Outcome::crashed), Outcome::skipped);
}

TEST(Verdicts, AnExitCodeThatNothingExplainsFailsTheProgram) {
  ProcessReport report{
      .ending = exit_1,
      .framework_end = Finished{},
      .results = {{"a", Outcome::passed}, {"b", Outcome::passed}, {"c", Outcome::passed}}};
  EXPECT_EQ(judged(report), "a=passed b=passed c=passed program=failed");
  report.framework_end = Finished{.exit_code_explained = true};
  EXPECT_EQ(judged(report), "a=passed b=passed c=passed");
}

TEST(Batches, TheLongestComeFirstAndEveryWorkerGetsSome) {
  const std::vector<Case> cases{{"1"}, {"1"}, {"60"}, {"1"}, {"30"}};
  Cases all;
  for (const Case& test : cases) all.push_back(&test);
  const auto plan = [&](std::size_t workers, double scale, Grouping grouping = Grouping::free) {
    const auto estimate = [&](std::size_t /*suite*/, const std::string& name) {
      return scale * std::stod(name);
    };
    std::string text;
    for (const Batch& batch : plan_batches({{0, all, grouping}}, {.workers = workers}, estimate)) {
      for (const Case* test : batch.cases) text += test->name + " ";
      text += '|';
    }
    return text;
  };
  EXPECT_EQ(plan(1, 1), "1 1 60 1 30 |");
  EXPECT_EQ(plan(2, 1), "60 |30 |1 1 |1 |");
  EXPECT_EQ(plan(2, 0), "1 1 60 |1 30 |");
  EXPECT_EQ(plan(2, 1, Grouping::together), "1 1 60 1 30 |");
  EXPECT_EQ(plan(1, 1, Grouping::apart), "1 |1 |60 |1 |30 |");
}

}  // namespace
}  // namespace kpack
