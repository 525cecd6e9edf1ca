#include "gpu/vendor.hpp"

#include <algorithm>
#include <tuple>

#include "gpu/vendor_list.hpp"

namespace kpack {

const std::vector<Vendor>& vendors() {
  static const auto rows =
      std::apply([](auto... make) { return std::vector{make()...}; }, vendor_rows);
  return rows;
}

const Vendor* find_vendor(std::string_view platform) {
  const auto found = std::ranges::find(vendors(), platform, &Vendor::platform);
  return found != vendors().end() ? &*found : nullptr;
}

Strings vendor_platforms() {
  Strings platforms;
  for (const Vendor& vendor : vendors()) platforms.push_back(vendor.platform);
  return platforms;
}

std::map<std::string, std::string> version_fields(const VendorVersions& versions,
                                                  std::string VersionFields::*field) {
  std::map<std::string, std::string> values;
  for (const Vendor& vendor : vendors()) {
    const std::string& name = vendor.fields.*field;
    if (!name.empty()) values[name] = versions.of(vendor.platform);
  }
  return values;
}

}  // namespace kpack
