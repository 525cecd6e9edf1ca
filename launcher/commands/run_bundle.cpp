#include "commands/run_bundle.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "commands/remember.hpp"
#include "commands/reports.hpp"
#include "commands/run_plan.hpp"
#include "prepare/pytest_options.hpp"
#include "prepare/unpacked.hpp"
#include "report/listing.hpp"
#include "report/terminal.hpp"
#include "run/runner.hpp"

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
  Launch(const Bundle& bundle, Target& target, const LauncherOptions& options)
      : manifest_(bundle.manifest()),
        options_(options),
        selection_(read_selection(options)),
        plan_(check_first(target)),
        gpus_(target.gpus()),
        unpacked_(bundle, target.host(), options, architectures_to_unpack()),
        history_file_(unpacked_.workspace->cache(),
                      read_link("/proc/self/exe").value_or(options.command), target.host().name) {
    if (!options.gpu.chosen.empty()) gpus_.show_only(gpus_.all(), unpacked_.site.environment);
    if (options.last_failed || plan_.policy().workers > 1) history_ = history_file_.read();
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
    const auto approve = [&](const auto& suites) { reports.announce(plan_.approve(suites)); };
    const int code = run_all(std::ref(reports), approve).exit_code();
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

  // Side files come only for these. A wrapper or an argument may choose another GPU's, so with
  // either the result is empty, which stands for all.
  [[nodiscard]] Strings architectures_to_unpack() const {
    if (Environment::inherited().get("KPACK_UNPACK_ALL").value_or("0") != "0" || options_.keep ||
        !options_.policy.arguments.empty() || !options_.wrapper.empty())
      return {};
    Strings architectures;
    for (const Device& device : gpus_.devices)
      architectures.push_back(device.abilities.architecture);
    return architectures;
  }

  // What failed last is in the cache, and so not known yet.
  RunPlan check_first(Target& target) const {
    RunPlan plan(manifest_, target, options_, selection_);
    if (!options_.policy.list_only && !options_.last_failed) plan.refuse_early();
    return plan;
  }

  [[nodiscard]] std::optional<double> estimate(std::size_t suite, const std::string& name) const {
    const auto cases = history_.find(plan_.outlines()[suite].id);
    if (cases == history_.end()) return std::nullopt;
    const auto past = cases->second.find(name);
    return past != cases->second.end() ? std::optional(past->second.seconds) : std::nullopt;
  }

  [[nodiscard]] Command command_for(const Suite& suite, bool only_to_list) const {
    Command command = test_command(suite, unpacked_.site, options_.wrapper, only_to_list);
    command.namespaces = unpacked_.relocation.namespaces();
    if (is_pytest(suite)) {
      const Strings more = arguments_for_pytest(suite, manifest_, options_,
                                                unpacked_.workspace->path_of(layout::root));
      command.arguments.insert(command.arguments.end(), more.begin(), more.end());
      command.environment.set("KPACK_PYTEST_PATHS", join(paths_to_collect(suite, options_), "\n"));
    }
    return command;
  }

  [[nodiscard]] RunFinished run_all(const EventSink& sink, const Approve& approve = {}) const {
    const RunSetting setting{
        [this](std::size_t suite, bool only_to_list) {
          return command_for(plan_.suite_at(suite), only_to_list);
        },
        unpacked_.workspace->scratch_folder(),
        !options_.wrapper.empty(),
        &unpacked_.relocation.back(),
        options_.limits,
        [this](std::size_t suite, const std::string& name) { return estimate(suite, name); },
        approve,
        plan_.confines() ? &gpus_ : nullptr};
    return run_suites(plan_.outlines(), setting, Selection(selection_), plan_.policy(), sink);
  }

  const Manifest& manifest_;
  const LauncherOptions& options_;
  SelectionOptions selection_;
  RunPlan plan_;
  const Gpus& gpus_;
  Unpacked unpacked_;
  HistoryFile history_file_;
  History history_;
};

// Bazel takes this file as the sign that a program knows of sharding.
void acknowledge_sharding() {
  if (const auto path = Environment::inherited().get("GTEST_SHARD_STATUS_FILE")) {
    Fd::open(*path, O_WRONLY | O_CREAT, 0666);
  }
}

}  // namespace

int run_bundle(const Bundle& bundle, const LauncherOptions& options) {
  Target target(bundle, options);
  if (options.policy.list_only) return Launch(bundle, target, options).list();
  Reports reports(options, {options.command, options.arguments, options.repeat_flags, bundle.id(),
                            bundle.manifest().kpack_version, bundle.manifest().name,
                            bundle.manifest().version, target.host(), options.selection.shard,
                            options.policy.shuffle_seed, options.selection.digest()});
  acknowledge_sharding();
  return Launch(bundle, target, options).run(reports);
}

}  // namespace kpack
