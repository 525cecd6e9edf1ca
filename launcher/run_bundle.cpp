#include "run_bundle.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "host/requirements.hpp"
#include "remember.hpp"
#include "report/listing.hpp"
#include "report/terminal.hpp"
#include "reports.hpp"
#include "run/runner.hpp"
#include "unpacked.hpp"

namespace kpack {
namespace {

// Bad usage should not have to wait for the unpacking. A list shows what a run would report on, and
// so has the skipped tests too.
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

class Launch {
 public:
  Launch(const Bundle& bundle, const Host& host, const LauncherOptions& options)
      : manifest_(bundle.manifest()),
        options_(options),
        selection_(read_selection(options)),
        unpacked_(bundle, host, options),
        history_file_(unpacked_.workspace->cache(),
                      read_link("/proc/self/exe").value_or(options.command), host.name) {
    for (const Suite& suite : manifest_.suites) {
      suites_.push_back({{suite.id, &framework_named(suite.framework)},
                         unpacked_.workspace->path_of(suite.path)});
    }
    if (options.last_failed || options.policy.workers > 1) history_ = history_file_.read();
    if (options.last_failed) narrow_to_last_failed();
  }

  int list() {
    ListReporter reporter(options_.action == LauncherOptions::Action::list
                              ? ListReporter::Form::ids
                              : ListReporter::Form::gtest);
    const int code = run_all(std::ref(reporter)).exit_code();
    return code == exit_code::nothing_ran && reporter.listed_any() ? exit_code::success : code;
  }

  int run(Reports& reports) {
    check_interpreters();
    const int code = run_all(std::ref(reports)).exit_code();
    try {
      history_file_.update([&](History& history) { remember(reports.record(), history); });
    } catch (const Error& error) {
      print_warning(sformat("{}; --last-failed will not know of this run", error.what()));
    }
    reports.check();
    return code;
  }

 private:
  // As in pytest, all run if there are none.
  void narrow_to_last_failed() {
    History present;
    for (const Suite& suite : manifest_.suites) {
      if (history_.contains(suite.id)) present[suite.id] = history_[suite.id];
    }
    selection_.last_failed = failures_in(present);
    if (selection_.last_failed.empty()) {
      print_note("no failure is remembered on this host, so --last-failed leaves no test out");
    }
  }

  void check_interpreters() const {
    Selection selection(selection_);
    for (std::size_t index = 0; index < suites_.size(); ++index) {
      const SuiteOutline& suite = suites_[index].outline;
      if (!suite.framework->has_cases && !selection.select(suite, {Case{}}).empty() &&
          !selection.reason_to_skip(suite.id)) {
        check_interpreter(manifest_.suites[index], unpacked_.environment);
      }
    }
  }

  [[nodiscard]] std::optional<double> estimate(std::size_t suite, const std::string& name) const {
    const auto cases = history_.find(suites_[suite].outline.id);
    if (cases == history_.end()) return std::nullopt;
    const auto past = cases->second.find(name);
    return past != cases->second.end() ? std::optional(past->second.seconds) : std::nullopt;
  }

  [[nodiscard]] RunFinished run_all(const EventSink& sink) const {
    const RunSetting setting{
        unpacked_.environment, unpacked_.workspace->scratch_folder(), options_.wrapper,
        options_.limits,
        [this](std::size_t suite, const std::string& name) { return estimate(suite, name); }};
    return run_suites(suites_, setting, Selection(selection_), options_.policy, sink);
  }

  const Manifest& manifest_;
  const LauncherOptions& options_;
  SelectionOptions selection_;
  Unpacked unpacked_;
  HistoryFile history_file_;
  History history_;
  std::vector<RunnableSuite> suites_;
};

// Bazel takes this file as the sign that a program knows of sharding.
void acknowledge_sharding() {
  if (const auto path = Environment::inherited().get("GTEST_SHARD_STATUS_FILE")) {
    Fd::open(*path, O_WRONLY | O_CREAT, 0666);
  }
}

}  // namespace

int run_bundle(const Bundle& bundle, const LauncherOptions& options) {
  const Host host = examine_host();
  if (options.policy.list_only) return Launch(bundle, host, options).list();
  Reports reports(options, {options.command, options.arguments, options.repeat_flags, bundle.id(),
                            bundle.manifest().kpack_version, host, options.selection.shard,
                            options.policy.shuffle_seed});
  acknowledge_sharding();
  return Launch(bundle, host, options).run(reports);
}

}  // namespace kpack
