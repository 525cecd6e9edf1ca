// The suites of a run, each with the devices that it may take, and the check that comes first.
#pragma once

#include <vector>

#include "bundle/manifest.hpp"
#include "prepare/launcher_options.hpp"
#include "prepare/target.hpp"
#include "report/record.hpp"
#include "run/selection.hpp"

namespace kpack {

class RunPlan {
 public:
  // Finds the target's devices, if the selection may need any.
  RunPlan(const Manifest& manifest, Target& target, const LauncherOptions& options,
          const SelectionOptions& selection);

  // With --each-gpu, a suite is here once for each device.
  [[nodiscard]] const std::vector<SuiteOutline>& outlines() const { return outlines_; }
  [[nodiscard]] const Suite& suite_at(std::size_t place) const { return *members_[place].suite; }
  // The options' own, with `-j auto` worked out.
  [[nodiscard]] const RunPolicy& policy() const { return policy_; }
  // Whether a process is to see only the devices that it was lent.
  [[nodiscard]] bool confines() const {
    return options_.policy.workers > 1 || options_.workers_are_auto || options_.gpu.each;
  }

  // Throws if this host cannot run one of these, or else says what they will run on.
  [[nodiscard]] GpuUse approve(const std::vector<std::size_t>& selected) const;
  // The same, for those that are known to be selected without a list, and so before any unpacking.
  void refuse_early() const;

 private:
  struct Member {
    const Suite* suite = nullptr;
    HostCheck checkup;
    bool may_run = false;
    bool will_run = false;
  };

  void add(const Suite& suite, const HostCheck& checkup);
  void share_out_devices();

  const Target& target_;
  const LauncherOptions& options_;
  RunPolicy policy_;
  std::vector<SuiteOutline> outlines_;
  std::vector<Member> members_;
  std::vector<const Suite*> wanted_suites_;
};

}  // namespace kpack
