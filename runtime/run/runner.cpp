#include "run/runner.hpp"

#include <utility>

#include "base/files.hpp"
#include "base/path.hpp"
#include "run/executor.hpp"

namespace kpack {
namespace {

Findings run_job(Executor& executor, const RunnableSuite& suite, const Request& request,
                 const RunSetting& setting, const EventSink& sink) {
  Command command{{suite.program}, setting.environment, parent_of(suite.program)};
  command.environment.set("PWD", command.folder);
  const auto session =
      suite.framework->start(request, join_path(setting.scratch_folder, unique_name()), command);

  Findings findings;
  std::string announced;
  const auto on_output = [&](std::string_view output) {
    session->read(output);
    const std::string current = session->current_case();
    if (!current.empty() && std::exchange(announced, current) != current) {
      sink(CaseStarted{suite.id, current});
    }
  };
  const auto on_end = [&](const Ending& ending, double seconds) {
    findings.ending = ending;
    findings.seconds = seconds;
    session->finish(findings);
  };

  if (request.action == Request::Action::run) sink(CaseStarted{suite.id, ""});
  executor.start(command, {on_output, on_end});
  while (!executor.idle()) executor.wait();
  return findings;
}

}  // namespace

RunFinished run_suites(const std::vector<RunnableSuite>& suites, const RunSetting& setting,
                       Selection selection, RunPolicy policy, const EventSink& sink) {
  std::vector<SuiteOutline> outlines;
  outlines.reserve(suites.size());
  for (const auto& suite : suites) outlines.push_back({suite.id, suite.framework->has_cases});
  Scheduler scheduler(outlines, std::move(selection), policy, sink);
  Executor executor;

  while (const auto job = scheduler.next()) {
    Findings findings;
    if (executor.stop_signal() == 0) {
      findings = run_job(executor, suites[job->suite], job->request, setting, sink);
    }

    if (const int signal = executor.stop_signal()) {
      scheduler.interrupt(signal, *job, findings);
    } else {
      scheduler.finish(*job, std::move(findings));
    }
  }
  RunFinished summary = scheduler.summary();
  summary.signal = executor.stop_signal();  // It may have come after the last test.
  sink(summary);
  summary.signal = executor.stop_signal();
  return summary;
}

}  // namespace kpack
