#include "host/host_check.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/cuda.hpp"
#include "host/kernel_families.hpp"
#include "host/requirements.hpp"

namespace kpack {
namespace {

void add_once(std::vector<Diagnostic>& troubles, Diagnostic trouble) {
  if (!contains(troubles, trouble)) troubles.push_back(std::move(trouble));
}

Diagnostic on_device(const std::string& path, Diagnostic trouble, const Device& device) {
  trouble.problem = sformat("{} {}; this GPU is {}", layout::short_name(path), trouble.problem,
                            device.abilities.architecture);
  return trouble;
}

std::optional<Diagnostic> check_driver(const GpuNeed& need, const Device& device) {
  const std::string& driver = device.abilities.cuda_version;
  if (driver_runs_toolkit(driver, need.cuda_version)) return std::nullopt;
  const std::string oldest = oldest_driver_for(need.cuda_version);
  return Diagnostic{
      sformat("it was built with CUDA {}, and the driver is of CUDA {}", need.cuda_version, driver),
      sformat("update the driver{}, or rebuild with CUDA {}; a data-centre GPU can also take "
              "NVIDIA's cuda-compat on LD_LIBRARY_PATH",
              oldest.empty() ? "" : sformat(" to {} or later", oldest), driver)};
}

std::optional<Diagnostic> check_side_files(const GpuNeed& need, const std::string& architecture) {
  Strings kept = need.only_for;
  std::erase_if(kept,
                [&](const auto& name) { return platform_of(name) != platform_of(architecture); });
  const auto is_it = [&](const auto& name) { return plain_name(name) == plain_name(architecture); };
  if (kept.empty() || std::any_of(kept.begin(), kept.end(), is_it)) return std::nullopt;
  return Diagnostic{sformat("its libraries' kernels were packed only for {}; this GPU is {}",
                            join(kept, ", "), architecture),
                    sformat("pack again with {} in --arch", plain_name(architecture))};
}

// Gives the reason why the suite cannot use the device, if there is one.
std::optional<Diagnostic> check_device(const GpuNeed& need, const Device& device,
                                       const GpuFacts& facts, std::vector<Diagnostic>& doubts) {
  if (auto trouble = check_driver(need, device)) return trouble;
  if (device.abilities.architecture.empty()) return std::nullopt;
  if (auto trouble = check_side_files(need, device.abilities.architecture)) return trouble;
  for (const auto& path : need.code) {
    const DeviceCode& code = facts.code.at(path);
    const auto misfit = find_misfit(code, device.abilities);
    if (!misfit) continue;
    Diagnostic trouble = on_device(path, misfit->trouble, device);
    // A vendor's library may be linked and never used.
    if (misfit->whole && !code.of_vendor) return trouble;
    add_once(doubts, std::move(trouble));
  }
  return std::nullopt;
}

// That of a driver that is there says more than that another is missing.
Diagnostic why_no_device(const Strings& platforms, const Gpus& gpus) {
  Strings problems;
  Strings remedies;
  for (const auto& name : platforms) {
    const Platform* platform = gpus.find(name);
    if (platform == nullptr || !platform->trouble) continue;
    if (platform->is_installed) return *platform->trouble;
    problems.push_back(platform->trouble->problem);
    remedies.push_back(platform->trouble->remedy);
  }
  return {join(problems, ", and "),
          remedies.size() == 1 ? remedies.front() : "run it where there is a GPU"};
}

// One process takes its devices from one platform: that on which it can use most.
void choose_devices(const HostChecker& examiner, const GpuNeed& need, HostCheck& checkup) {
  const auto& devices = examiner.gpus.devices;
  for (const auto& platform : checkup.platforms) {
    HostCheck option;
    for (std::size_t place = 0; place < devices.size(); ++place) {
      if (devices[place].platform != platform) continue;
      option.visible.push_back(place);
      if (auto trouble = check_device(need, devices[place], examiner.manifest.gpu, option.doubts)) {
        option.misfits.emplace(place, std::move(*trouble));
      } else {
        option.usable.push_back(place);
      }
    }
    if (!checkup.visible.empty() && option.usable.size() <= checkup.usable.size()) continue;
    checkup.visible = std::move(option.visible);
    checkup.usable = std::move(option.usable);
    checkup.misfits = std::move(option.misfits);
    checkup.doubts = std::move(option.doubts);
  }
}

void check_gpus(const HostChecker& examiner, const GpuNeed& need, HostCheck& checkup) {
  choose_devices(examiner, need, checkup);
  const std::size_t count = checkup.usable.size();
  if (checkup.amount > 1 && checkup.amount != all_gpus &&
      checkup.amount > static_cast<double>(count)) {
    checkup.reason_to_skip =
        sformat("it needs {} GPUs, and can use {} here", checkup.amount, count);
  }
  if (count > 0) {
    for (auto [place, trouble] : checkup.misfits) {
      trouble.problem.insert(0, sformat("on {}, ", examiner.gpus.devices[place].label()));
      checkup.doubts.push_back(std::move(trouble));
    }
    return;
  }
  checkup.no_gpu = checkup.misfits.empty() ? why_no_device(checkup.platforms, examiner.gpus)
                                           : checkup.misfits.begin()->second;
  if (!checkup.reason_to_skip.empty()) checkup.reason_to_skip += ", as " + checkup.no_gpu->problem;
}

Diagnostic too_few(std::size_t required, std::size_t found) {
  return {sformat("--require-gpu demands {}, but only {} can be seen", count_of(required, "GPU"),
                  found),
          "run it where there are more; --doctor shows these"};
}

}  // namespace

Strings schedulable_platforms(const Manifest& manifest) {
  Strings names{platform::nvidia, platform::amd};
  for (const Accelerator& kind : manifest.gpu.accelerators) names.push_back(kind.name);
  return names;
}

HostCheck HostChecker::check(const Suite& suite) const {
  const GpuNeed& need = suite.gpu;
  HostCheck checkup{.platforms = need.platforms};
  const bool is_demanded = required > 0 && need.asked != 0;
  const bool uses_opencl = need.platforms == Strings{platform::opencl};
  if (is_demanded && (need.platforms.empty() || uses_opencl))
    checkup.platforms = schedulable_platforms(manifest);
  if (!checkup.platforms.empty()) checkup.amount = need.asked.value_or(1);
  if (is_demanded && required > 1 && !each)
    checkup.amount = std::max(checkup.amount, static_cast<double>(required));
  if (!checkup.platforms.empty() && checkup.platforms.front() != platform::opencl)
    check_gpus(*this, need, checkup);
  // What was demanded may not turn into a skip.
  if (is_demanded && checkup.usable.size() < required && !checkup.no_gpu) {
    checkup.no_gpu = checkup.misfits.empty() ? too_few(required, checkup.usable.size())
                                             : checkup.misfits.begin()->second;
  }
  const Platform* opencl = gpus.find(platform::opencl);
  if (uses_opencl && opencl != nullptr && opencl->trouble) checkup.no_gpu = opencl->trouble;
  checkup.obstacle = find_obstacle(suite, manifest, host, environment);
  for (auto& doubt : missing_host_libraries(suite, manifest, host)) {
    checkup.lacks_libraries = true;
    checkup.doubts.push_back(std::move(doubt));
  }
  return checkup;
}

std::optional<Diagnostic> HostChecker::shortage() const {
  const Strings platforms = schedulable_platforms(manifest);
  std::size_t most = 0;
  for (const auto& platform : platforms) {
    const auto count =
        std::count_if(gpus.devices.begin(), gpus.devices.end(),
                      [&](const Device& device) { return device.platform == platform; });
    most = std::max(most, static_cast<std::size_t>(count));
  }
  if (most >= required) return std::nullopt;
  if (most > 0) return too_few(required, most);
  Diagnostic trouble = why_no_device(platforms, gpus);
  trouble.problem.insert(0, sformat("--require-gpu demands {}, but ", count_of(required, "GPU")));
  return trouble;
}

std::vector<Diagnostic> HostChecker::doubts_of_kernels() const {
  std::vector<Diagnostic> doubts;
  for (const auto& [name, code] : kernel_families(manifest.gpu.code)) {
    for (const Device& device : gpus.devices) {
      if (const auto misfit = find_misfit(code, device.abilities)) {
        add_once(doubts, on_device(name, misfit->trouble, device));
      }
    }
  }
  return doubts;
}

}  // namespace kpack
