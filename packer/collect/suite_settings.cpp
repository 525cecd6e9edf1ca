#include "collect/suite_settings.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/path.hpp"
#include "base/typed_text.hpp"
#include "gpu/architecture.hpp"
#include "host/checkup.hpp"

namespace kpack {
namespace {

std::string driver_of(const std::string& platform, const GpuFacts& facts) {
  for (const Accelerator& kind : facts.accelerators) {
    if (kind.name == platform) return kind.device_nodes;
  }
  if (platform == platform::opencl) return "/etc/OpenCL/vendors/*.icd";
  return platform == platform::amd ? "/dev/kfd" : "libcuda.so.1";
}

}  // namespace

void apply_suite_settings(const std::vector<SuiteSettings>& settings, Manifest& manifest,
                          Notes& notes) {
  for (const SuiteSettings& setting : settings) {
    NearestMatch nearest(setting.match);
    bool matched = false;
    for (Suite& suite : manifest.suites) {
      nearest.offer(suite.id);
      if (!matches_glob(setting.match, suite.id) &&
          !is_within(suite.id, normal_path(setting.match)))
        continue;
      matched = true;
      if (setting.gpus) suite.gpu.asked = setting.gpus;
      if (!setting.platform.empty()) suite.gpu.platforms = {setting.platform};
    }
    if (matched) continue;
    notes.warnings.push_back(sformat("{}: no suite's id matches \"{}\"; {}", setting.place,
                                     setting.match, nearest.hint("see --dry-run for the ids")));
  }
  for (Suite& suite : manifest.suites) {
    GpuNeed& need = suite.gpu;
    if (need.asked == 0) {
      need.platforms.clear();
    } else if (need.asked && need.platforms.empty()) {
      need.platforms = schedulable_platforms(manifest);
    }
  }
}

void add_driver_needs(Manifest& manifest) {
  auto& needs = manifest.host_needs;
  for (const Suite& suite : manifest.suites) {
    if (suite.gpu.platforms.size() != 1) continue;
    const std::string name = driver_of(suite.gpu.platforms.front(), manifest.gpu);
    if (std::none_of(needs.begin(), needs.end(),
                     [&](const auto& need) { return need.name == name; })) {
      needs.push_back({HostNeed::Kind::driver, name, suite.id});
    }
  }
}

}  // namespace kpack
