#include "host/kernel_families.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

std::string family_of(const std::string& path, const DeviceCode& code) {
  const auto dot = path.rfind('.');
  std::string name = lower_case(dot > path.rfind('/') ? path.substr(0, dot) : path);
  Strings targets = code.targets();
  std::reverse(targets.begin(), targets.end());  // sm_90a before sm_90.
  for (const auto& target : targets) {
    const std::string plain = plain_name(target);
    const std::string number = plain.substr(plain.find('_') + 1);
    name = replace_all(std::move(name), number, "");
    if (plain.starts_with("sm_"))
      name = replace_all(std::move(name), number.substr(0, number.find_first_of("af")), "");
  }
  for (const char* word : {"sm", "compute", "xnack", "sramecc"}) {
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
    family.ptx_version = std::max(family.ptx_version, code.ptx_version, is_older_version);
  }
  // A test that has kernels for all GPUs beside those for one chooses at run time.
  auto general = families;
  std::erase_if(general, [](const auto& family) {
    return std::ranges::all_of(family.second.targets(),
                               [](const auto& name) { return is_specific(name); });
  });
  return general.empty() ? families : general;
}

}  // namespace kpack
