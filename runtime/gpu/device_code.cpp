#include "gpu/device_code.hpp"

#include <algorithm>

#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"

namespace kpack {

std::string VendorVersions::of(const std::string& platform) const {
  const auto found = by_platform.find(platform);
  return found != by_platform.end() ? found->second : "";
}

void VendorVersions::keep_newer(const std::string& platform, const std::string& version) {
  if (is_older_version(of(platform), version)) by_platform[platform] = version;
}

void VendorVersions::keep_newer(const VendorVersions& others) {
  for (const auto& [platform, version] : others.by_platform) keep_newer(platform, version);
}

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
  const Vendor* vendor = find_vendor(platform_of(gpu.architecture));
  if (vendor == nullptr) return std::nullopt;
  const Driver& driver = vendor->driver;
  const auto is_usable = [&](const std::string& target) {
    return runs_on(target, gpu.architecture) &&
           (driver.accepts == nullptr || driver.accepts(code, target, gpu));
  };
  Strings lacking;
  bool any_runs = false;
  for (const Strings& part : code.parts) {
    if (part.empty() || platform_of(part.front()) != vendor->platform) continue;
    const bool runs = std::ranges::any_of(part, is_usable);
    any_runs |= runs;
    if (!runs && lacking.empty()) lacking = part;
  }
  if (lacking.empty()) return std::nullopt;
  std::sort(lacking.begin(), lacking.end(), comes_before);
  Misfit misfit{!any_runs, driver.explain_misfit(code, lacking, gpu)};
  if (any_runs) misfit.diagnostic.problem.insert(0, "has a part that ");
  if (code.of_vendor) misfit.diagnostic.remedy = "pack a build of it that supports this GPU";
  return misfit;
}

}  // namespace kpack
