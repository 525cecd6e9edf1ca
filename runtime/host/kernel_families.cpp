#include "host/kernel_families.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

// Returns a key that is the same for files whose paths differ only in architecture and extension.
std::string family_of(const std::string& path, const DeviceCode& code) {
  const auto dot = path.rfind('.');
  std::string name = lower_case(dot > path.rfind('/') ? path.substr(0, dot) : path);
  Strings targets = code.targets();
  std::reverse(targets.begin(), targets.end());  // This puts sm_90a before its prefix sm_90.
  for (const auto& target : targets) {
    const Vendor* vendor = find_vendor(platform_of(target));
    for (const auto& spelling :
         vendor != nullptr ? vendor->architectures.spellings(target) : Strings{target})
      name = replace_all(std::move(name), spelling, "");
  }
  for (const Vendor& vendor : vendors()) {
    for (const auto& word : vendor.architectures.filler_words)
      name = replace_all(std::move(name), word, "");
  }
  std::erase_if(name, [](char c) { return contains("_-+.:/", {&c, 1}); });
  return name + platform_of(targets.front());
}

}  // namespace

std::map<std::string, DeviceCode> kernel_families(const std::map<std::string, DeviceCode>& files) {
  std::map<std::string, std::string> first_paths;
  std::map<std::string, DeviceCode> families;
  for (const auto& [path, code] : files) {
    if (!is_within(path, layout::kernels) || code.parts.empty()) continue;
    const auto [first, is_new] = first_paths.emplace(family_of(path, code), path);
    DeviceCode& family = families[first->second];
    if (is_new) {
      family = code;
      continue;
    }
    family.images.insert(code.images.begin(), code.images.end());
    family.parts = {family.targets()};
    family.ir_versions.keep_newer(code.ir_versions);
  }
  // A test that has both general kernels and kernels for one architecture chooses at run time, so
  // only the general kernels must fit.
  auto general = families;
  std::erase_if(general, [](const auto& family) {
    return std::ranges::all_of(family.second.targets(),
                               [](const auto& name) { return is_specific(name); });
  });
  return general.empty() ? families : general;
}

}  // namespace kpack
