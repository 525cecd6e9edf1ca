#include "host/pruned_gpus.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/gpu_marks.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"

namespace kpack {

Strings pruned_platforms(const GpuFacts& facts) {
  if (!facts.is_pruned) return {};
  Strings platforms = vendor_platforms();
  std::erase_if(platforms, [&](const std::string& platform) {
    const auto has_code = [&](const auto& file) { return file.second.is_for(platform); };
    return std::ranges::count(facts.architectures, platform, platform_of) == 0 &&
           std::ranges::none_of(facts.code, has_code);
  });
  return platforms;
}

std::optional<Diagnostic> find_unlisted_gpu(const GpuFacts& facts, const Gpus& gpus) {
  const Strings platforms = pruned_platforms(facts);
  const Device* unlisted = nullptr;
  Strings listed;
  for (const Device& device : gpus.devices) {
    const std::string name = plain_name(device.abilities.architecture);
    // A card that failed in the probe has no architecture, and no driver can start it.
    if (!contains(platforms, device.platform) || (name.empty() && !device.fault.empty())) continue;
    if (std::ranges::count(facts.architectures, name, plain_name) > 0) {
      listed.push_back(device.number);
    } else if (unlisted == nullptr) {
      unlisted = &device;
    }
  }
  if (unlisted == nullptr) return std::nullopt;
  const std::string name = plain_name(unlisted->abilities.architecture);
  std::string remedy = name.empty()
                           ? "pack again without --prune"
                           : sformat("pack again with {} in --arch, or without --prune", name);
  remedy += sformat("; or hide that GPU with {}",
                    find_vendor(unlisted->platform)->driver.visibility_variables.front());
  if (!listed.empty() && platforms.size() == 1)
    remedy += ", or run the tests with --gpus " + join(listed, ",");
  return Diagnostic{
      sformat("this bundle was pruned for {}, and {} is {}", join(facts.architectures, ", "),
              unlisted->label(), name.empty() ? "of an unknown architecture" : name),
      remedy};
}

void refuse_unlisted_gpus(const GpuFacts& facts, const Gpus& gpus) {
  if (const auto reason = find_unlisted_gpu(facts, gpus))
    throw Error(reason->problem, reason->remedy);
}

// This gives the driver an empty pool, and leaves the visibility variable itself alone, since
// another vendor's runtime may read that too.
void hide_unchecked_gpus(const GpuFacts& facts, const Gpus& gpus, Environment& environment) {
  if (facts.is_pruned)
    fix_pool(environment);  // A packed variable may have hidden GPUs from the probe.
  for (const auto& platform : pruned_platforms(facts)) {
    if (std::ranges::count(gpus.devices, platform, &Device::platform) > 0) continue;
    const Driver& driver = find_vendor(platform)->driver;
    environment.set(pool_variable_prefix + driver.visibility_variables.front(),
                    driver.list_reader + ":");
  }
}

}  // namespace kpack
