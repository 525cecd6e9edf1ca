#include "run_bundle.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "lineup.hpp"
#include "remember.hpp"
#include "report/listing.hpp"
#include "report/terminal.hpp"
#include "reports.hpp"
#include "run/runner.hpp"
#include "suite_command.hpp"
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
  Launch(const Bundle& bundle, Target& target, const LauncherOptions& options)
      : manifest_(bundle.manifest()),
        options_(options),
        selection_(read_selection(options)),
        lineup_(check_first(target)),
        gpus_(target.gpus()),
        unpacked_(unpack_needed(bundle, target.host(), options, needed_files(bundle))),
        history_file_(unpacked_->workspace->cache(),
                      read_link("/proc/self/exe").value_or(options.command), target.host().name) {
    if (!options.gpu.chosen.empty()) gpus_.show_only(gpus_.all(), unpacked_->environment);
    if (options.last_failed || lineup_.policy().workers > 1) history_ = history_file_.read();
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
    const auto approve = [&](const auto& suites) { reports.announce(lineup_.approve(suites)); };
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

  // A wrapper, or an argument of the user's, may name any file.
  [[nodiscard]] NeededFiles needed_files(const Bundle& bundle) const {
    if (Environment::inherited().get("KPACK_UNPACK_ALL").value_or("0") != "0" || options_.keep ||
        !options_.policy.arguments.empty() || !options_.wrapper.empty())
      return {};
    Strings architectures;
    for (const Device& device : gpus_.devices)
      architectures.push_back(device.abilities.architecture);
    return {bundle, lineup_.wanted_suites(), architectures};
  }

  // What failed last is in the cache, and so not known yet.
  Lineup check_first(Target& target) const {
    Lineup lineup(manifest_, target, options_, selection_);
    if (!options_.policy.list_only && !options_.last_failed) lineup.refuse_early();
    return lineup;
  }

  [[nodiscard]] std::optional<double> estimate(std::size_t suite, const std::string& name) const {
    const auto cases = history_.find(lineup_.outlines()[suite].id);
    if (cases == history_.end()) return std::nullopt;
    const auto past = cases->second.find(name);
    return past != cases->second.end() ? std::optional(past->second.seconds) : std::nullopt;
  }

  [[nodiscard]] RunFinished run_all(const EventSink& sink, const Approve& approve = {}) const {
    const RunSetting setting{
        [this](std::size_t suite, bool only_to_list) {
          return command_for(lineup_.suite_at(suite), manifest_, *unpacked_, options_,
                             only_to_list);
        },
        unpacked_->workspace->scratch_folder(),
        !options_.wrapper.empty(),
        &unpacked_->relocation->back(),
        options_.limits,
        [this](std::size_t suite, const std::string& name) { return estimate(suite, name); },
        approve,
        lineup_.confines() ? &gpus_ : nullptr,
        [this] { return unpacked_->decoys.alarm(); }};
    return run_suites(lineup_.outlines(), setting, Selection(selection_), lineup_.policy(), sink);
  }

  const Manifest& manifest_;
  const LauncherOptions& options_;
  SelectionOptions selection_;
  Lineup lineup_;
  const Gpus& gpus_;
  std::unique_ptr<Unpacked> unpacked_;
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
