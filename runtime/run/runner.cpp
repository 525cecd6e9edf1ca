#include "run/runner.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "frameworks/process_output.hpp"
#include "run/executor.hpp"

namespace kpack {
namespace {

using Clock = Executor::Clock;

constexpr auto poll_interval = std::chrono::milliseconds(100);
// After an interrupt: two seconds for the tests to end, and two to list what was not run.
constexpr double seconds_to_wind_up = 4;

// The limit on open files bounds the workers. Each holds two pipes and a report file, and a few
// more descriptors are needed for a moment at each start.
std::size_t most_workers() {
  constexpr rlim_t reserve = 16;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::max<rlim_t>(1, (std::max(files.rlim_cur, reserve) - reserve) / 3);
}

// A program that is told to end during the case `name` may go on for a while. Drops what the
// program then reports about that case and any later case.
void disregard_after(const std::string& name, ProcessReport& report) {
  if (report.running() != nullptr && report.running()->name != name)
    report.framework_end = EndedElsewhere{};
  auto& results = report.results;
  const auto overdue = std::ranges::find(results, name, &CaseResult::name);
  if (name.empty() || overdue == results.end()) return;
  report.framework_end = EndedInCase{*overdue};
  results.erase(overdue, results.end());
}

class Runner {
 public:
  Runner(const std::vector<SuiteOutline>& suites, const RunSetting& setting, Scheduler& scheduler,
         const RunPolicy& policy, const EventSink& sink)
      : suites_(suites), setting_(setting), scheduler_(scheduler), policy_(policy), sink_(sink) {}

  RunFinished run() {
    for (auto next_poll = Clock::now() + poll_interval;;) {
      check_for_stop();
      start_jobs();
      if (workers_.empty()) break;
      end_stopped_jobs();
      executor_.wait(next_poll);
      if (Clock::now() < next_poll) continue;
      poll_workers();
      next_poll = Clock::now() + poll_interval;
    }
    check_for_stop();
    RunFinished summary = scheduler_.summary();
    summary.signal = executor_.stop_signal();
    summary.seconds = seconds_since(began_);
    sink_(summary);
    summary.signal = executor_.stop_signal();  // It may have come while the reports were written.
    return summary;
  }

 private:
  struct Worker {
    Job job;
    std::unique_ptr<Session> session;
    Position position;
    Clock::time_point since = Clock::now();  // When the process reached `position`.
    Excerpt output;
    std::optional<Ending> ending;  // Set once the runner has told the process to end.
    pid_t child = 0;
    MissLog misses;
  };

  void check_for_stop() {
    const int signal = executor_.stop_signal();
    const double limit = setting_.limits.run;
    const bool out_of_time = limit > 0 && seconds_since(began_) > limit && !workers_.empty();
    if (!interrupted_ && (signal != 0 || out_of_time)) {
      scheduler_.stop(signal != 0 ? signal_name(signal)
                                  : sformat("the global timeout of {} s", limit));
      interrupted_ = Clock::now();
    }
    may_list_ = !interrupted_ || !(policy_.list_only || executor_.asked_twice() ||
                                   seconds_since(*interrupted_) > seconds_to_wind_up);
    if (!may_list_) scheduler_.stop_listing();
  }

  void end_stopped_jobs() {
    if (scheduler_.stopped_by().empty()) return;
    for (auto& [number, worker] : workers_) {
      if (worker.job.request.lists() && may_list_) continue;
      end(number, {Ending::Kind::stopped, 0, scheduler_.stopped_by()});
    }
  }

  void start_jobs() {
    while (workers_.size() < most_workers_) {
      auto job = scheduler_.next();
      if (!job) return;
      std::size_t number = 1;
      while (workers_.contains(number)) ++number;
      job->origin = {++processes_, number, seconds_since(began_), std::move(job->origin.devices)};
      start(number, workers_[number] = {std::move(*job)});
    }
  }

  void start(std::size_t number, Worker& worker) {
    Command command;
    std::string obstacle;
    try {
      command = setting_.command_for(worker.job.suite, worker.job.request.lists());
    } catch (const Error& error) {
      obstacle = error.what();
    }
    worker.job.request.worker = number;
    worker.job.request.paths_back = setting_.paths_back;
    if (setting_.gpus != nullptr)
      setting_.gpus->show_only(worker.job.origin.devices, command.environment);
    worker.session = suites_[worker.job.suite].framework->start(
        worker.job.request, join_path(setting_.scratch_folder, std::to_string(processes_)),
        command);
    if (!obstacle.empty()) return finish(number, {{Ending::Kind::not_started, 0, obstacle}});
    const auto on_output = [this, &worker](std::string_view bytes) {
      worker.output.add(bytes);
      worker.session->read(bytes);
      pass_on(worker, bytes);
    };
    const auto on_end = [this, number](const Executor::Exit& exit) { finish(number, exit); };
    if (const pid_t child = executor_.start(number, command, {on_output, on_end}))
      worker.child = child;
  }

  void pass_on(const Worker& worker, std::string_view bytes) const {
    if (bytes.empty() || worker.job.request.lists()) return;
    sink_(OutputCame{suites_[worker.job.suite].id, worker.job.origin.process, bytes});
  }

  void catch_up(Worker& worker) const {
    pass_on(worker, worker.session->poll_files());
    Position position = worker.session->position();
    if (worker.ending || position == worker.position) return;
    worker.position = std::move(position);
    worker.since = Clock::now();
  }

  // A miss whose origin is unknown counts against every process that is running.
  void collect_misses() {
    for (const Miss& miss : read_misses(setting_.misses_folder)) {
      const bool is_known = std::ranges::any_of(
          workers_, [&](const auto& each) { return each.second.child == miss.child; });
      for (auto& [number, worker] : workers_) {
        if (is_known && worker.child != miss.child) continue;
        executor_.drain(number);
        catch_up(worker);
        worker.misses.add(
            miss, is_known && miss.is_awaited ? worker.session->position().current_case : "",
            setting_.explain_miss);
      }
      unlink(miss.link.c_str());
    }
  }

  // A suite's own timeout overrides the run's, but --timeout 0 turns off both.
  [[nodiscard]] double time_limit_of(const SuiteOutline& suite) const {
    const double usual = setting_.limits.each_case;
    return usual > 0 && suite.setup().timeout > 0 ? suite.setup().timeout : usual;
  }

  void poll_workers() {
    collect_misses();
    Underway underway;
    std::size_t failures = 0;
    for (auto& [number, worker] : workers_) {
      catch_up(worker);
      const double seconds = seconds_since(worker.since);
      const double limit = worker.job.request.lists() ? setting_.limits.listing
                                                      : time_limit_of(suites_[worker.job.suite]);
      if (limit > 0 && seconds > limit) {
        end(number, {Ending::Kind::timed_out, 0, sformat("the timeout of {} s", limit)});
      }
      const Position& position = worker.position;
      underway.tests.push_back(
          {test_id(suites_[worker.job.suite].id, position.current_case), seconds});
      underway.unsettled += position.cases_begun - (position.current_case.empty() ? 0 : 1);
      // A process that is between cases may be about to end by itself, with its report.
      if (!position.current_case.empty()) failures += position.failures;
    }
    scheduler_.expect_failures(failures);
    if (!workers_.empty()) sink_(std::move(underway));
  }

  void end(std::size_t number, Ending ending) {
    Worker& worker = workers_.at(number);
    if (worker.ending) return;
    catch_up(worker);
    const bool is_overdue = ending.kind == Ending::Kind::timed_out;
    if (is_overdue ? executor_.end_overdue(number) : executor_.end(number))
      worker.ending = std::move(ending);
  }

  void finish(std::size_t number, const Executor::Exit& exit) {
    Worker& worker = workers_.at(number);
    collect_misses();
    catch_up(worker);
    // A signal for every process, as from scancel, may end a test before the runner sees it.
    if (!worker.ending && exit.ending.kind == Ending::Kind::signalled &&
        exit.ending.number == executor_.stop_signal()) {
      check_for_stop();
      worker.ending = {Ending::Kind::stopped, 0, scheduler_.stopped_by()};
    }
    const SuiteOutline& suite = suites_[worker.job.suite];
    ProcessReport report{worker.ending.value_or(exit.ending), worker.output.text(), exit.seconds};
    report.exit_code_is_foreign = setting_.has_wrapper || !suite.setup().wrapper.empty();
    worker.session->finish(report);
    report.details.stacks = exit.stacks;
    if (worker.ending) disregard_after(worker.position.current_case, report);
    worker.misses.apply(suite.id, worker.job.request, report);
    for (const ProcessInfo& process : exit.survivors) {
      sink_(
          Warning{sformat("process {} ({}) of {} would not die, and is left in state {}; if it "
                          "hangs in the GPU driver, the GPU may need a reset",
                          process.pid, process.name, suite.id, process.state)});
    }
    Job job = std::move(worker.job);
    workers_.erase(number);
    scheduler_.finish(std::move(job), std::move(report));
  }

  const std::vector<SuiteOutline>& suites_;
  const RunSetting& setting_;
  Scheduler& scheduler_;
  const RunPolicy& policy_;
  const EventSink& sink_;
  Executor executor_;
  std::map<std::size_t, Worker> workers_;  // The busy workers, by number.
  std::size_t most_workers_ = std::min(policy_.workers, most_workers());
  std::size_t processes_ = 0;
  Clock::time_point began_ = Clock::now();
  std::optional<Clock::time_point> interrupted_;
  bool may_list_ = true;
};

}  // namespace

RunFinished run_suites(const std::vector<SuiteOutline>& suites, const RunSetting& setting,
                       Selection selection, const RunPolicy& policy, const EventSink& sink) {
  Scheduler scheduler(suites, std::move(selection), policy, setting.estimate, sink,
                      setting.approve);
  return Runner(suites, setting, scheduler, policy, sink).run();
}

}  // namespace kpack
