#include "commands/run_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "gpu/architecture.hpp"
#include "prepare/pytest_options.hpp"
#include "report/gpu_text.hpp"
#include "run/constraints.hpp"

namespace kpack {
namespace {

SuiteOutline outline_of(const Suite& suite) {
  return {.id = suite.id,
          .framework = &framework_named(suite.framework),
          .labels = suite.setup.labels,
          .reason_to_skip = suite.setup.disabled ? "disabled" : "",
          .own_setup = &suite.setup};
}

std::vector<const Suite*> suites_for(const Manifest& manifest, const SelectionOptions& wanted) {
  Selection selection(wanted);
  std::vector<SuiteOutline> outlines;
  std::vector<bool> may_run;
  for (const Suite& suite : manifest.suites) {
    const SuiteOutline& outline = outlines.emplace_back(outline_of(suite));
    may_run.push_back(selection.share_of(outline) != Selection::Share::none &&
                      !selection.reason_to_skip(outline));
  }
  Constraints(outlines, 1).add_prerequisites(may_run, [](std::size_t /*suite*/) { return true; });
  // All are listed then, to find what was meant.
  const bool has_stray_id = selection.has_stray_id(outlines);
  std::vector<const Suite*> suites;
  for (std::size_t place = 0; place < may_run.size(); ++place) {
    if (may_run[place] || has_stray_id) suites.push_back(&manifest.suites[place]);
  }
  return suites;
}

Strings platforms_to_find(const std::vector<const Suite*>& suites, const Target& target,
                          const GpuOptions& options, const SelectionOptions& wanted) {
  const bool skips_by_architecture = std::ranges::any_of(
      wanted.skips, [](const SkipEntry& entry) { return !entry.architectures.empty(); });
  if (options.required > 0 || !options.chosen.empty() || skips_by_architecture)
    return target.every_platform();
  Strings platforms;
  for (const Suite* suite : suites)
    platforms.insert(platforms.end(), suite->gpu.platforms.begin(), suite->gpu.platforms.end());
  return platforms;
}

Strings architectures_of(const DeviceList& places, const Gpus& gpus) {
  Strings names;
  for (const std::size_t place : places)
    names.push_back(gpus.devices[place].abilities.architecture);
  return names;
}

Error no_gpu_error(const Strings& suites, const Diagnostic& trouble, bool is_demanded) {
  return Error(
      sformat("{} {} a GPU, and can use none here: {}", some_of(suites, 4),
              suites.size() == 1 ? "needs" : "need", trouble.problem),
      trouble.remedy + (is_demanded ? ""
                                    : "\n  or select other tests; or pass --allow-no-gpu to run "
                                      "without one, though GPU tests may then skip or fail"));
}

}  // namespace

RunPlan::RunPlan(const Manifest& manifest, Target& target, const LauncherOptions& options,
                 const SelectionOptions& selection)
    : target_(target),
      options_(options),
      policy_(options.policy),
      wanted_suites_(suites_for(manifest, selection)) {
  if (!policy_.list_only)
    target.find_devices(platforms_to_find(wanted_suites_, target, options.gpu, selection));
  const HostChecker examiner = target.examiner();
  for (const Suite& suite : manifest.suites)
    add(suite, policy_.list_only ? HostCheck{suite.gpu.platforms} : examiner.check(suite));

  Selection wanted(selection);
  for (std::size_t place = 0; place < members_.size(); ++place) {
    const SuiteOutline& outline = outlines_[place];
    Member& member = members_[place];
    const Selection::Share share = wanted.share_of(outline);
    member.may_run = share != Selection::Share::none && !wanted.reason_to_skip(outline);
    member.will_run = member.may_run && share == Selection::Share::all;
  }
  const auto runs_pytest = [](const Member& member) {
    return member.may_run && is_pytest(*member.suite);
  };
  if (!policy_.for_pytest.empty() && std::ranges::none_of(members_, runs_pytest)) {
    throw usage_error(sformat("there is no flag {}, and no pytest suite is selected to take it",
                              policy_.for_pytest.front()),
                      "see --help, or put a flag for the test programs after --");
  }
  share_out_devices();
}

void RunPlan::add(const Suite& suite, const HostCheck& checkup) {
  const Gpus& gpus = target_.gpus();
  SuiteOutline outline = outline_of(suite);
  outline.claim = {checkup.usable, checkup.amount};
  outline.architectures = architectures_of(
      confines() && !checkup.usable.empty() ? checkup.usable : checkup.visible, gpus);
  if (!checkup.platforms.empty()) outline.labels.emplace_back("gpu");
  if (checkup.visible.empty()) {
    for (const Device& device : gpus.devices)
      outline.architectures.push_back(device.abilities.architecture);
  }
  if (outline.reason_to_skip.empty() && (!checkup.no_gpu || options_.gpu.allow_none))
    outline.reason_to_skip = checkup.reason_to_skip;
  if (!options_.gpu.each || checkup.usable.empty() || !outline.reason_to_skip.empty()) {
    outlines_.push_back(std::move(outline));
    members_.push_back({&suite, checkup});
    return;
  }
  const auto add_copy = [&](const DeviceList& places, const std::string& reason_to_skip) {
    outline.claim.devices = places;
    outline.architectures = architectures_of(places, gpus);
    outline.copy = gpus.labels_of(places);
    outline.reason_to_skip = reason_to_skip;
    outlines_.push_back(outline);
    members_.push_back({&suite, checkup});
  };
  // A suite that takes several gets them in groups, of which the last may overlap the one before.
  const auto size = static_cast<std::ptrdiff_t>(Claim{checkup.usable, checkup.amount}.count());
  for (auto end = checkup.usable.begin(); end != checkup.usable.end();) {
    end += std::min(size, checkup.usable.end() - end);
    add_copy({end - size, end}, "");
  }
  for (const auto& [place, misfit] : checkup.misfits) add_copy({place}, misfit.problem);
}

void RunPlan::share_out_devices() {
  const auto& devices = target_.gpus().devices;
  std::size_t most_at_once = 0;
  bool all_need_devices = true;
  for (std::size_t place = 0; place < members_.size(); ++place) {
    Claim& claim = outlines_[place].claim;
    const auto is_exclusive = [&](std::size_t device) { return devices[device].exclusive; };
    if (std::any_of(claim.devices.begin(), claim.devices.end(), is_exclusive))
      claim.amount = std::ceil(claim.amount);
    if (!members_[place].may_run) continue;
    all_need_devices &= !claim.devices.empty();
    most_at_once =
        std::max(most_at_once, Claim{members_[place].checkup.usable, claim.amount}.most_at_once());
  }
  if (options_.workers_are_auto && most_at_once > 0) {
    policy_.workers = all_need_devices ? most_at_once : std::max(most_at_once, policy_.workers);
  }
  // One at a time, a process sees every device, as in place.
  if (confines()) return;
  for (std::size_t place = 0; place < members_.size(); ++place) {
    if (!members_[place].checkup.no_gpu)
      outlines_[place].claim = {members_[place].checkup.visible, all_gpus};
  }
}

GpuUse RunPlan::approve(const std::vector<std::size_t>& selected) const {
  const HostChecker examiner = target_.examiner();
  if (const auto shortage = examiner.shortage()) throw Error(shortage->problem, shortage->remedy);
  GpuUse use{.gpus = target_.gpus(),
             .chosen = confines() || !options_.gpu.chosen.empty(),
             .warnings = target_.gpus().warnings};
  std::optional<Diagnostic> first_lack;
  Strings lacking_alike;
  Strings problems;
  const auto warn = [&](const Diagnostic& doubt) {
    if (!contains(use.warnings, describe(doubt))) use.warnings.push_back(describe(doubt));
  };
  for (const std::size_t place : selected) {
    const Member& member = members_[place];
    const HostCheck& checkup = member.checkup;
    if (checkup.obstacle) {
      throw Error(checkup.obstacle->problem,
                  checkup.obstacle->remedy + ", or name the other suites to run just those");
    }
    std::for_each(checkup.doubts.begin(), checkup.doubts.end(), warn);
    use.any_used |= !checkup.usable.empty();
    if (!checkup.no_gpu) continue;
    if (!first_lack) first_lack = checkup.no_gpu;
    if (checkup.no_gpu == first_lack) lacking_alike.push_back(member.suite->id);
    if (!contains(problems, checkup.no_gpu->problem)) problems.push_back(checkup.no_gpu->problem);
    use.suites_without.push_back(member.suite->id);
  }
  if (first_lack && !options_.gpu.allow_none)
    throw no_gpu_error(lacking_alike, *first_lack, examiner.required > 0);
  use.why_without = some_of(problems, 3);
  if (use.any_used) std::ranges::for_each(examiner.doubts_of_kernels(), warn);
  if (options_.gpu.each && !use.any_used && !first_lack) {
    use.warnings.emplace_back(
        "--each-gpu has no effect, as no selected suite is known to need a GPU; add --require-gpu");
  }
  return use;
}

void RunPlan::refuse_early() const {
  std::vector<std::size_t> certain;
  for (std::size_t place = 0; place < members_.size(); ++place) {
    if (members_[place].will_run) certain.push_back(place);
  }
  static_cast<void>(approve(certain));
}

}  // namespace kpack
