#include "gpu/devices.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

bool starts_uuid(std::string_view item, const std::string& uuid) {
  return item.size() > std::string_view("GPU-").size() &&
         lower_case(uuid).starts_with(lower_case(item));
}

std::optional<std::size_t> index_of(std::string_view item, const Strings& uuids) {
  if (const auto number = whole_number(item)) {
    return *number < uuids.size() ? number : std::nullopt;
  }
  const auto matches = [&](const std::string& uuid) { return starts_uuid(item, uuid); };
  if (std::count_if(uuids.begin(), uuids.end(), matches) != 1) return std::nullopt;
  return std::find_if(uuids.begin(), uuids.end(), matches) - uuids.begin();
}

}  // namespace

std::string Device::label() const {
  return sformat("{} {}", find_vendor(platform) != nullptr ? "GPU" : platform, number);
}

const Platform* Gpus::find(const std::string& platform) const {
  const auto found = std::find_if(platforms.begin(), platforms.end(),
                                  [&](const Platform& each) { return each.name == platform; });
  return found != platforms.end() ? &*found : nullptr;
}

DeviceList Gpus::all() const {
  DeviceList indexes(devices.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

std::string Gpus::labels_of(const DeviceList& indexes) const {
  Strings labels;
  for (const std::size_t index : indexes) labels.push_back(devices[index].label());
  return join(labels, ", ");
}

void Gpus::show_only(const DeviceList& chosen, Environment& environment) const {
  for (const Platform& platform : platforms) {
    Strings tokens;
    Strings numbers;
    for (const std::size_t index : chosen) {
      if (devices[index].platform != platform.name) continue;
      numbers.push_back(std::to_string(tokens.size()));
      tokens.push_back(devices[index].token);
    }
    if (tokens.empty() || platform.variable.empty()) continue;
    environment.set(platform.variable, join(tokens, ","));
    for (const auto& name : platform.cleared) environment.unset(name);
    if (!platform.renumbered.empty()) environment.set(platform.renumbered, join(numbers, ","));
  }
}

void Gpus::keep_only(const Strings& items) {
  if (devices.empty()) return;
  DeviceList chosen;
  for (const auto& item : items) {
    Strings numbers;
    std::size_t found = 0;
    for (std::size_t index = 0; index < devices.size(); ++index) {
      numbers.push_back(devices[index].number);
      if (item != devices[index].number && !starts_uuid(item, devices[index].uuid)) continue;
      ++found;
      if (!contains(chosen, index)) chosen.push_back(index);
    }
    if (found == 1 || (found > 1 && whole_number(item))) continue;
    throw usage_error(
        sformat("--gpus names {}, which is not one of the visible devices", shell_quote(item)),
        sformat("choose from {}; --doctor describes them", join(numbers, ", ")));
  }
  std::vector<Device> kept;
  for (const std::size_t index : chosen) kept.push_back(devices[index]);
  devices = std::move(kept);
  for (Platform& platform : platforms) {
    const auto is_on_platform = [&](const Device& device) {
      return device.platform == platform.name;
    };
    if (platform.variable.empty() || platform.failure ||
        std::any_of(devices.begin(), devices.end(), is_on_platform)) {
      continue;
    }
    platform.failure = {"--gpus names none of its devices", "add one"};
  }
}

DeviceList apply_visibility_list(std::string_view list, const Strings& uuids) {
  DeviceList indexes;
  for (const auto& item : split(list, ",")) {
    const auto index = index_of(trim(item), uuids);
    if (!index || contains(indexes, *index)) break;
    indexes.push_back(*index);
  }
  return indexes;
}

Diagnostic all_hidden_by(const std::string& variable, const std::string& value) {
  return {sformat("no device is visible with {}={}", variable, shell_quote(value)),
          "correct that list, or unset it"};
}

const Strings& visibility_variables() {
  static const Strings names = [] {
    Strings all;
    for (const Vendor& vendor : vendors()) {
      for (const auto& name : vendor.driver.visibility_variables) all.push_back(name);
    }
    return all;
  }();
  return names;
}

}  // namespace kpack
