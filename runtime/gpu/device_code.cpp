#include "gpu/device_code.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpu/architecture.hpp"
#include "gpu/cuda.hpp"

namespace kpack {
namespace {

bool knows_ptx(const DeviceCode& code, const GpuAbilities& gpu) {
  return gpu.cuda_version.empty() ||
         !is_older_version(gpu.cuda_version, cuda_version_of_ptx(code.ptx_version));
}

bool takes(const GpuAbilities& gpu, const DeviceCode& code, const std::string& target) {
  if (!runs_on(target, gpu.architecture)) return false;
  if (is_ptx(target)) return gpu.takes_ptx && knows_ptx(code, gpu);
  return gpu.takes_cubins || !target.starts_with("sm_");
}

// "sm_75, sm_80 and no PTX".
std::string describe(Strings targets) {
  std::sort(targets.begin(), targets.end(), comes_before);
  if (platform_of(targets.front()) != platform::nvidia) return join(targets, ", ");
  Strings binary;
  Strings ptx;
  for (const auto& target : targets) (is_ptx(target) ? ptx : binary).push_back(target);
  if (binary.empty()) return "only PTX for " + join(ptx, ", ");
  return sformat("{} and {}", join(binary, ", "),
                 ptx.empty() ? "no PTX" : "PTX for " + join(ptx, ", "));
}

Diagnostic explain(const DeviceCode& code, const Strings& part, const GpuAbilities& gpu) {
  const std::string has = "has " + describe(part);
  const std::string name = plain_name(gpu.architecture);
  if (platform_of(name) == platform::amd) {
    return {has, sformat("rebuild with --offload-arch={}", name)};
  }
  const std::string rebuild = sformat(
      "rebuild with -gencode arch=compute_{0},code=sm_{0}, or {0} in CMAKE_CUDA_ARCHITECTURES",
      name.substr(3));
  const auto any_runs = [&](bool ptx) {
    return std::any_of(part.begin(), part.end(), [&](const std::string& target) {
      return is_ptx(target) == ptx && runs_on(target, name);
    });
  };
  if (any_runs(false)) return {has + ", and CUDA_FORCE_PTX_JIT rules out cubins", "unset it"};
  if (!any_runs(true)) return {has, rebuild};
  if (!gpu.takes_ptx) return {has + ", and CUDA_DISABLE_PTX_JIT rules out PTX", "unset it"};
  return {sformat("{}, which is of CUDA {} and too new for a driver of CUDA {}", has,
                  cuda_version_of_ptx(code.ptx_version), gpu.cuda_version),
          "update the driver, or " + rebuild};
}

}  // namespace

Strings DeviceCode::targets() const {
  Strings names;
  for (const auto& image : images) names.push_back(image.first);
  std::sort(names.begin(), names.end(), comes_before);
  return names;
}

bool DeviceCode::is_for(const std::string& platform) const {
  return std::any_of(images.begin(), images.end(),
                     [&](const auto& image) { return platform_of(image.first) == platform; });
}

std::optional<Misfit> find_misfit(const DeviceCode& code, const GpuAbilities& gpu) {
  const Strings* lacking = nullptr;
  bool any_runs = false;
  for (const Strings& part : code.parts) {
    if (part.empty() || platform_of(part.front()) != platform_of(gpu.architecture)) continue;
    const bool runs = std::any_of(part.begin(), part.end(),
                                  [&](const auto& target) { return takes(gpu, code, target); });
    any_runs |= runs;
    if (!runs && lacking == nullptr) lacking = &part;
  }
  if (lacking == nullptr) return std::nullopt;
  Misfit misfit{!any_runs, explain(code, *lacking, gpu)};
  if (any_runs) misfit.trouble.problem.insert(0, "has a part that ");
  if (code.of_vendor) misfit.trouble.remedy = "pack a build of it that supports this GPU";
  return misfit;
}

}  // namespace kpack
