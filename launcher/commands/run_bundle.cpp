// Runs or lists a bundle's tests.
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "cache/history.hpp"
#include "commands/commands.hpp"
#include "commands/keeper.hpp"
#include "commands/run_plan.hpp"
#include "host/pruned_gpus.hpp"
#include "prepare/cores.hpp"
#include "prepare/unpacked.hpp"
#include "report/console.hpp"
#include "report/terminal.hpp"
#include "run/runner.hpp"

namespace kpack {
namespace {

// Checks the expressions and reads the skip files, so that bad usage is reported before unpacking.
// A list shows every test that a run would report, so the skip files do not apply to it.
SelectionOptions read_selection(const LauncherOptions& options) {
  SelectionOptions selection = options.selection;
  for (const auto& text : {selection.keywords, selection.labels}) const Expression checked(text);
  for (const auto& path : options.skip_files) {
    const auto entries = read_skip_file(path);
    if (options.policy.list_only) continue;
    selection.skips.insert(selection.skips.end(), entries.begin(), entries.end());
  }
  return selection;
}

// Returns what is remembered of a case, or null.
const PastResult* last_result(const History& history, const std::string& suite,
                              const std::string& name) {
  const auto cases = history.find(suite);
  if (cases == history.end()) return nullptr;
  const auto found = cases->second.find(name);
  return found != cases->second.end() ? &found->second : nullptr;
}

// Returns the time that a case last took or, for the name "", that its whole suite did.
std::optional<double> last_seconds(const History& history, const std::string& suite,
                                   const std::string& name) {
  if (name.empty() && history.contains(suite)) {
    double seconds = 0;
    for (const auto& each : history.at(suite)) seconds += each.second.seconds;
    return seconds;
  }
  const auto* last = last_result(history, suite, name);
  return last != nullptr ? std::optional(last->seconds) : std::nullopt;
}

// Adds the results in `record` to `history`, which --last-failed and the scheduler use.
void remember(const Record& record, History& history) {
  History now;
  for (const auto& [key, suite] : record.suites) {
    const std::string& id = key.first;
    auto& cases = now[id];
    cases.reserve(suite.cases.size());
    for (const CaseFinished& test : suite.cases) {
      const CaseResult& result = test.result;
      if (result.outcome == Outcome::not_run) continue;
      auto& entry = cases[result.name];  // There is a result for each device of --each-gpu.
      entry.seconds = result.seconds;
      // A skip does not show that a failure has been mended.
      const auto* last =
          result.outcome == Outcome::skipped ? last_result(history, id, result.name) : nullptr;
      entry.failed |= last != nullptr ? last->failed : is_failure(result.outcome);
    }
  }
  // Only a whole run can clear a fault of the program as a whole, or show that a case is gone.
  for (const auto& [key, suite] : record.suites) {
    if (suite.summary.whole && suite.summary.tally.not_run == 0) history.erase(key.first);
  }
  for (auto& [id, cases] : now) {
    if (cases.empty()) continue;
    cases.merge(history[id]);
    history[id] = std::move(cases);
  }
}

// Joins two expressions of -k or of -m, either of which may be empty.
std::string both(const std::string& left, const std::string& right) {
  return left.empty() || right.empty() ? left + right : sformat("({}) and ({})", left, right);
}

// Returns the path of the terminal at which the user both types and reads, or "".
std::string callers_terminal() {
  const bool is_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  return is_terminal ? sformat("/proc/{}/fd/0", read_link("/proc/self").value_or("self")) : "";
}

// A bundle that is checked against this host, unpacked, and ready to run or list its tests.
class PreparedRun {
 public:
  PreparedRun(const Bundle& bundle, Target& target, const LauncherOptions& options)
      : manifest_(bundle.manifest()),
        options_(options),
        selection_(read_selection(options)),
        plan_(plan_and_check(target)),
        gpus_(target.gpus()),
        health_(target.watch_health()),
        unpacked_(bundle, target.host(), options, architectures_to_unpack()),
        history_file_(unpacked_.workspace->cache(),
                      read_link("/proc/self/exe").value_or(options.command), target.host().name) {
    if (!options.gpu.chosen.empty()) gpus_.show_only(gpus_.all(), unpacked_.site.environment);
    hide_unchecked_gpus(manifest_.gpu, gpus_, unpacked_.site.environment);
    if (options.last_failed || plan_.policy().workers > 1) history_ = history_file_.read();
    if (options.last_failed) narrow_to_last_failed();
    // Where this host remembers no time, that of --balance helps to start the longest tests first.
    for (const EarlierTime& time : selection_.times.value_or(std::vector<EarlierTime>{}))
      history_[time.suite].try_emplace(time.name, PastResult{time.seconds});
  }

  int list() {
    const bool by_id = options_.action == LauncherOptions::Action::list;
    ListReporter reporter(by_id ? ListReporter::Form::ids : ListReporter::Form::gtest);
    const int code = run_all(std::ref(reporter)).exit_code();
    return code == exit_code::nothing_ran && reporter.listed_any() ? exit_code::success : code;
  }

  int run(const Bundle& bundle, Reports& reports) {
    if (auto warning = options_.cores ? allow_cores() : std::nullopt) reports(Warning{*warning});
    Keeper keeper(bundle, unpacked_, options_, plan_, std::ref(reports));
    const auto approve = [&](const auto& suites) { reports.announce(plan_.check_host(suites)); };
    const auto sink = [&](Event event) {
      if (std::holds_alternative<RunFinished>(event)) reports.update_devices(gpus_);
      reports(std::move(event));
    };
    const int code = run_all(sink, approve, &keeper).exit_code();
    unpacked_.old_paths.callers_paths().copy_back(bundle.index(), unpacked_.ready_at);
    try {
      history_file_.update([&](History& history) { remember(reports.record(), history); });
    } catch (const Error& error) {
      print_warning(sformat("{}; --last-failed will not know of this run", error.what()));
    }
    if (reports.failure()) std::rethrow_exception(reports.failure());
    return code;
  }

 private:
  // If no failure is remembered, every test runs.
  void narrow_to_last_failed() {
    for (const auto& [suite, cases] : history_) {
      if (std::ranges::count(manifest_.suites, suite, &Suite::id) == 0) continue;
      for (const auto& [name, result] : cases) {
        if (result.failed) selection_.last_failed.push_back(test_id(suite, name));
      }
    }
    if (selection_.last_failed.empty()) {
      print_note("no failure is remembered on this host, so --last-failed leaves no test out");
    }
  }

  // Returns the architectures whose side files are unpacked, where an empty list means all. A
  // wrapper or a test's argument may choose another GPU's files, so either makes the list empty.
  [[nodiscard]] Strings architectures_to_unpack() const {
    if (Environment::inherited().get("KPACK_UNPACK_ALL").value_or("0") != "0" || options_.keep ||
        !options_.policy.arguments.empty() || !options_.wrapper.empty())
      return {};
    return gpus_.architectures_of(gpus_.all());
  }

  // Refuses an unfit host without waiting for the unpacking. With --last-failed that must wait,
  // because the history that decides the selection is in the cache.
  RunPlan plan_and_check(Target& target) const {
    RunPlan plan(manifest_, target, options_, selection_);
    if (!options_.policy.list_only && !options_.last_failed) plan.check_host_early();
    target.finish_unpacking();
    return plan;
  }

  [[nodiscard]] Command command_for(const Job& job) const {
    const Suite& suite = plan_.suite_at(job.suite);
    Command command = test_command(suite, unpacked_.site, options_.wrapper,
                                   !job.request.runs_cases(), job.origin.devices.size());
    if (const CommandLineHooks* hooks = framework_named(suite.framework).hooks) {
      const CaseChoice& part = suite.setup.part;
      Strings emptied = selection_.emptied;
      std::erase_if(emptied, [&](const std::string& flag) {
        return !(flag == "-k" ? part.keywords : part.labels).empty();
      });
      hooks->forward(
          {selection_.ids, both(part.keywords, selection_.keywords),
           both(part.labels, selection_.labels), options_.console.verbosity,
           options_.console.show_output, options_.policy.forwarded_flags, options_.own_flags,
           terminal_, join_path(unpacked_.workspace->scratch_folder(), "shared"), emptied},
          suite, manifest_, unpacked_.site.to_old.apply(unpacked_.workspace->path_of(layout::root)),
          command);
    }
    return command;
  }

  [[nodiscard]] RunFinished run_all(const EventSink& sink, const Approve& approve = {},
                                    RunObserver* observer = nullptr) const {
    const auto estimate = [this](std::size_t suite, const std::string& name) {
      return last_seconds(history_, plan_.outlines()[suite].id, name);
    };
    GpuWatch gpus(gpus_, health_, unpacked_.old_paths.gpu_marks_folder());
    const RunSetting setting{std::bind_front(&PreparedRun::command_for, this),
                             unpacked_.workspace->scratch_folder(),
                             !options_.wrapper.empty(),
                             &unpacked_.site.to_old,
                             options_.limits,
                             estimate,
                             approve,
                             &gpus,
                             unpacked_.old_paths.misses_folder(),
                             std::bind_front(&OldPaths::explain, &unpacked_.old_paths),
                             observer};
    return run_suites(plan_.outlines(), setting, Selection(selection_), plan_.policy(), sink);
  }

  const Manifest& manifest_;
  const LauncherOptions& options_;
  SelectionOptions selection_;
  RunPlan plan_;
  const Gpus& gpus_;
  HealthMonitor& health_;  // Its first reading is taken while the tests are unpacked.
  Unpacked unpacked_;
  HistoryFile history_file_;
  History history_;
  std::string terminal_ = callers_terminal();
};

}  // namespace

int run_tests(const Bundle& bundle, const LauncherOptions& options, Reports& reports) {
  Target target(bundle, options);
  reports.set_host(target.host(), options.host_name, bundle.manifest());
  // Bazel takes this file as the sign that a program knows of sharding.
  if (const auto path = Environment::inherited().get("GTEST_SHARD_STATUS_FILE"))
    Fd::open(*path, O_WRONLY | O_CREAT, 0666);
  return PreparedRun(bundle, target, options).run(bundle, reports);
}

int list_tests(const Bundle& bundle, const LauncherOptions& options) {
  Target target(bundle, options);
  return PreparedRun(bundle, target, options).list();
}

}  // namespace kpack
