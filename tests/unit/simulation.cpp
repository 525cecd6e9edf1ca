#include "simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "base/format.hpp"

namespace kpack {

Simulation::Simulation(unsigned seed) : random_(seed) {
  const std::size_t suites = 1 + random_() % 3;
  uses_gpu = random_() % 2 == 0;
  const bool benign = random_() % 4 == 0;
  for (std::size_t suite = 0; suite < suites; ++suite) {
    const SuiteOutline& outline =
        outlines_.emplace_back(SuiteOutline{sformat("s{}", suite), &gtest_framework()});
    Program& program = programs_.emplace_back();
    program.can_stop = random_() % 4 != 0;
    for (std::size_t left = 1 + random_() % 12; left > 0; --left) {
      program.cases.push_back({sformat("{}.c{}", left % 2 == 0 ? "Even" : "Odd", left)});
      acts[test_id(outline.id, program.cases.back().name)] =
          random_() % 3 != 0 ? Act::pass : static_cast<Act>(random_() % (benign ? 2 : 8));
    }
  }
}

RunFinished Simulation::run(SelectionOptions selection, const RunPolicy& policy) {
  constexpr std::size_t most_jobs = 5000;
  Scheduler scheduler(outlines_, Selection(std::move(selection)), policy, {},
                      [this](Event event) { record(std::move(event)); });
  std::vector<Job> under_way;
  for (; jobs < most_jobs; ++jobs) {
    while (auto job = under_way.size() < policy.workers ? scheduler.next() : std::nullopt) {
      under_way.push_back(std::move(*job));
    }
    if (under_way.empty()) break;
    if (jobs == interrupt_after) scheduler.stop("an interrupt");
    if (jobs == interrupt_after && !time_to_list) scheduler.stop_listing();
    std::swap(under_way[random_() % under_way.size()], under_way.back());
    if (uses_gpu) under_way.back().origin.devices = {0};
    ProcessReport report = perform(under_way.back());
    if (!scheduler.stopped_by().empty() && !report.finished()) {
      report.ending = {Ending::Kind::stopped};
    }
    scheduler.finish(std::move(under_way.back()), std::move(report));
    under_way.pop_back();
  }
  EXPECT_LT(jobs, most_jobs) << "it does not end";
  return scheduler.summary();
}

ProcessReport Simulation::perform(const Job& job) {
  const Program& program = programs_[job.suite];
  const Request& request = job.request;
  if (request.action == Request::Action::list)
    return {.framework_end = Finished{}, .listed = program.cases};

  ProcessReport report{.framework_end = Finished{}, .may_have_written = !uses_gpu};
  for (const Case& test : program.cases) {
    const auto is_it = [&](const Case* asked) { return asked->name == test.name; };
    if (!request.cases.empty() && std::none_of(request.cases.begin(), request.cases.end(), is_it)) {
      continue;
    }
    const bool has_failed = report.ending.number != 0;
    const bool poisoned = has_failed && uses_gpu;
    if (has_failed && request.stop_at_failure && program.can_stop) {
      report.left_cases_out = true;
      return report;
    }
    const std::string id = test_id(outlines_[job.suite].id, test.name);
    ++times_run[id];
    const Act act = poisoned ? Act::fail : next_act(id);
    anything_went_wrong |= act >= Act::fail;
    if (act > Act::fail) {
      end_early(test.name, act, report);
      return report;
    }
    report.results.push_back({test.name, act == Act::pass   ? Outcome::passed
                                         : act == Act::skip ? Outcome::skipped
                                                            : Outcome::failed});
    if (act == Act::fail) report.ending.number = 1;
  }
  report.listed = program.cases;
  return report;
}

Act Simulation::next_act(const std::string& id) {
  const Act act = acts.at(id);
  if (act < Act::fail_once) return act;
  if (!tried_.insert(id).second) return Act::pass;
  return act == Act::fail_once ? Act::fail : Act::crash;
}

void Simulation::end_early(const std::string& name, Act act, ProcessReport& report) {
  report.seconds = 1;
  report.ending = act == Act::crash  ? Ending{Ending::Kind::signalled, SIGSEGV}
                  : act == Act::exit ? Ending{Ending::Kind::exited, 0}
                                     : Ending{Ending::Kind::timed_out};
  report.framework_end = EndedInCase{{name}};
}

void Simulation::record(Event event) {
  if (auto* test = std::get_if<CaseFinished>(&event)) {
    const std::string id = test_id(test->suite, test->result.name);
    EXPECT_FALSE(closed_.contains(test->suite)) << id << " came after its suite's end";
    EXPECT_TRUE(finished.emplace(id, std::move(*test)).second) << id << " came twice";
  } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
    EXPECT_TRUE(closed_.insert(suite->suite).second) << suite->suite << " ended twice";
  }
}

}  // namespace kpack
