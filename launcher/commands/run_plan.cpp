#include "commands/run_plan.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/error.hpp"
#include "base/format.hpp"
#include "host/pruned_gpus.hpp"
#include "report/gpu_text.hpp"
#include "run/constraints.hpp"

namespace kpack {
namespace {

// Returns the platforms of the suites that may be started, as far as their ids tell. An option that
// concerns devices of any kind calls for every platform.
Strings platforms_to_find(const Manifest& manifest, const Target& target, const GpuOptions& options,
                          const SelectionOptions& wanted) {
  const bool skips_by_architecture = std::ranges::any_of(
      wanted.skips, [](const SkipEntry& entry) { return !entry.architectures.empty(); });
  if (options.required > 0 || !options.chosen.empty() || skips_by_architecture)
    return target.every_platform();
  Selection selection(wanted);
  std::vector<SuiteOutline> outlines;
  std::vector<bool> may_run;
  outlines.reserve(manifest.suites.size());
  for (const Suite& suite : manifest.suites) outlines.push_back(outline_of(suite));
  selection.learn_ids(outlines);
  may_run.reserve(outlines.size());
  for (const SuiteOutline& outline : outlines) {
    may_run.push_back(selection.share_of(outline) != Selection::Share::none &&
                      !selection.reason_to_skip(outline));
  }
  Constraints(outlines, 1).add_prerequisites(may_run, [](std::size_t /*suite*/) { return true; });
  // If an id names no suite, every suite is listed, to find what the user meant.
  const bool has_stray_id = selection.has_stray_id(outlines);
  Strings platforms;
  for (std::size_t place = 0; place < may_run.size(); ++place) {
    const Strings& own = manifest.suites[place].gpu.platforms;
    if (may_run[place] || has_stray_id) platforms.insert(platforms.end(), own.begin(), own.end());
  }
  return platforms;
}

Error no_gpu_error(const Strings& suites, const Diagnostic& cause, bool is_demanded) {
  return Error(
      sformat("{} {} a GPU, and can use none here: {}", some_of(suites, 4),
              suites.size() == 1 ? "needs" : "need", cause.problem),
      cause.remedy + (is_demanded ? ""
                                  : "\n  or select other tests; or pass --allow-no-gpu to run "
                                    "without one, though GPU tests may then skip or fail"));
}

}  // namespace

RunPlan::RunPlan(const Manifest& manifest, Target& target, const LauncherOptions& options,
                 const SelectionOptions& selection)
    : manifest_(manifest), target_(target), options_(options), policy_(options.policy) {
  policy_.requires_gpu = options.gpu.required > 0;
  Strings platforms = pruned_platforms(manifest.gpu);  // Even a list starts the programs.
  if (!policy_.list_only) {
    std::ranges::move(platforms_to_find(manifest, target, options.gpu, selection),
                      std::back_inserter(platforms));
  }
  if (!policy_.list_only || !platforms.empty()) target.find_devices(platforms);
  refuse_unlisted_gpus(manifest.gpu, target.gpus());
  const HostChecker checker = target.checker();
  for (const Suite& suite : manifest.suites)
    add(suite, policy_.list_only ? HostCheck{suite.gpu.platforms} : checker.check(suite));

  Selection wanted(selection);
  wanted.learn_ids(outlines_);
  bool takes_forwarded_flags = false;
  for (std::size_t place = 0; place < suites_.size(); ++place) {
    const SuiteOutline& outline = outlines_[place];
    PlannedSuite& planned = suites_[place];
    const Selection::Share share = wanted.share_of(outline);
    planned.may_run = share != Selection::Share::none && !wanted.reason_to_skip(outline);
    if (planned.may_run && share == Selection::Share::all) wanted_whole_.push_back(place);
    takes_forwarded_flags |= planned.may_run && outline.selects_own_cases();
  }
  if (!policy_.forwarded_flags.empty() && !takes_forwarded_flags) {
    throw usage_error(sformat("there is no flag {}, and no pytest suite is selected to take it",
                              policy_.forwarded_flags.front()),
                      "see --help, or put a flag for the test programs after --");
  }
  share_out_devices();
}

void RunPlan::add(const Suite& suite, const HostCheck& check) {
  const Gpus& gpus = target_.gpus();
  SuiteOutline outline = outline_of(suite);
  outline.is_dynamic = manifest_.programs.contains(suite.path);
  outline.claim = {check.usable, check.amount};
  outline.least = check.least();
  // A suite that is told its devices' numbers gets just those devices, as under ctest.
  outline.is_confined = confines_devices() || suite.gpu.fewest > 0;
  // The summary has a line of its own for a suite that was allowed to run without a GPU.
  if (suite.gpu.asked != 0 && !check.no_gpu) {
    outline.gpu_expected =
        suite.gpu.is_built_for_gpu ? GpuExpected::always : GpuExpected::with_device_code;
  }
  const DeviceList& own =
      outline.is_confined && !check.usable.empty() ? check.usable : check.visible;
  outline.architectures = gpus.architectures_of(own.empty() ? gpus.all() : own);
  if (!check.platforms.empty()) outline.labels.emplace_back("gpu");
  if (outline.reason_to_skip.empty() && (!check.no_gpu || options_.gpu.allow_none))
    outline.reason_to_skip = check.reason_to_skip;
  if (!options_.gpu.each || check.usable.empty() || !outline.reason_to_skip.empty()) {
    outlines_.push_back(std::move(outline));
    suites_.push_back({&suite, check});
    return;
  }
  const auto add_copy = [&](const DeviceList& places, const std::string& reason_to_skip) {
    outline.claim.devices = places;
    outline.least = {places, all_gpus};
    outline.architectures = gpus.architectures_of(places);
    outline.copy = gpus.labels_of(places);
    outline.reason_to_skip = reason_to_skip;
    outlines_.push_back(outline);
    suites_.push_back({&suite, check});
  };
  // A suite that takes several devices gets them in groups. The last two groups may overlap.
  const auto size = static_cast<std::ptrdiff_t>(Claim{check.usable, check.amount}.count());
  for (auto end = check.usable.begin(); end != check.usable.end();) {
    end += std::min(size, check.usable.end() - end);
    add_copy({end - size, end}, "");
  }
  for (const auto& [place, misfit] : check.misfits) add_copy({place}, misfit.problem);
}

// Settles what each suite claims, and the number of workers for `-j auto`.
void RunPlan::share_out_devices() {
  const auto& devices = target_.gpus().devices;
  std::size_t most_at_once = 0;
  bool all_need_devices = true;
  for (std::size_t place = 0; place < suites_.size(); ++place) {
    Claim& claim = outlines_[place].claim;
    const auto is_exclusive = [&](std::size_t device) { return devices[device].exclusive; };
    if (std::ranges::any_of(claim.devices, is_exclusive)) claim.amount = std::ceil(claim.amount);
    if (!suites_[place].may_run) continue;
    all_need_devices &= !claim.devices.empty();
    const Claim on_any_device{suites_[place].check.usable, claim.amount};
    most_at_once = std::max(most_at_once, on_any_device.most_at_once());
  }
  if (options_.workers_are_auto && most_at_once > 0) {
    policy_.workers = all_need_devices ? most_at_once : std::max(most_at_once, policy_.workers);
  }
  const auto is_of_first_platform = [&](const Device& device) {
    return device.platform == devices.front().platform;
  };
  const bool has_one_platform = std::ranges::all_of(devices, is_of_first_platform);
  for (SuiteOutline& outline : outlines_)
    outline.can_reserve_card = has_one_platform && !outline.claim.devices.empty();
  // When tests run one at a time, each sees every device, as it would in the build tree.
  for (std::size_t place = 0; place < suites_.size(); ++place) {
    if (!outlines_[place].is_confined && !suites_[place].check.no_gpu)
      outlines_[place].claim = {suites_[place].check.visible, all_gpus};
  }
}

GpuUse RunPlan::check_host(const std::vector<std::size_t>& selected) const {
  const HostChecker checker = target_.checker();
  if (const auto shortage = checker.shortage()) throw Error(shortage->problem, shortage->remedy);
  GpuUse use{.gpus = target_.gpus(),
             .chosen = confines_devices() || !options_.gpu.chosen.empty(),
             .warnings = target_.gpus().warnings};
  std::optional<Diagnostic> first_cause;
  Strings with_first_cause;
  Strings problems;
  const auto warn = [&](const Diagnostic& doubt) {
    if (!contains(use.warnings, describe(doubt))) use.warnings.push_back(describe(doubt));
  };
  for (const std::size_t place : selected) {
    const PlannedSuite& planned = suites_[place];
    const HostCheck& check = planned.check;
    if (check.obstacle) {
      throw Error(check.obstacle->problem,
                  check.obstacle->remedy + ", or name the other suites to run just those");
    }
    std::for_each(check.doubts.begin(), check.doubts.end(), warn);
    use.any_used |= !check.usable.empty();
    if (!check.no_gpu) continue;
    if (!first_cause) first_cause = check.no_gpu;
    if (check.no_gpu == first_cause) with_first_cause.push_back(planned.suite->id);
    if (!contains(problems, check.no_gpu->problem)) problems.push_back(check.no_gpu->problem);
    use.suites_without.push_back(planned.suite->id);
  }
  if (first_cause && !options_.gpu.allow_none)
    throw no_gpu_error(with_first_cause, *first_cause, checker.required > 0);
  use.why_without = some_of(problems, 3);
  if (use.any_used) std::ranges::for_each(checker.doubts_of_kernels(), warn);
  if (options_.gpu.each && !use.any_used && !first_cause) {
    use.warnings.emplace_back(
        "--each-gpu has no effect, as no selected suite is known to need a GPU; add --require-gpu");
  }
  return use;
}

}  // namespace kpack
