#include "gpu/needs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/format.hpp"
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
  return std::ranges::count(targets(), platform, platform_of) > 0;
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

std::optional<double> parse_gpu_amount(std::string_view text) {
  if (text == "none") return 0;
  if (text == "all") return all_gpus;
  double amount = 0;
  if (text.starts_with("1/")) {
    amount = 1 / static_cast<double>(whole_number(text.substr(2)).value_or(0));
  } else {
    const std::string number(text);
    char* end = nullptr;
    amount = std::strtod(number.c_str(), &end);
    if (number.empty() || *end != '\0') return std::nullopt;
  }
  const bool is_share = amount >= 1.0 / most_gpus && amount < 1;
  const bool is_count = amount >= 0 && amount <= most_gpus && amount == std::floor(amount);
  return is_share || is_count ? std::optional(amount) : std::nullopt;
}

std::string gpu_amount_to_string(double amount) {
  if (amount == 0) return "none";
  return amount == all_gpus ? "all" : sformat("{}", amount);
}

}  // namespace kpack
