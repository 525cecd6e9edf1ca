#include "gpu/devices.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

bool starts_uuid(std::string_view item, const std::string& uuid) {
  return item.size() > std::string_view("GPU-").size() &&
         lower_case(uuid).starts_with(lower_case(item));
}

std::optional<std::size_t> place_of(std::string_view item, const Strings& uuids) {
  if (const auto number = whole_number(item)) {
    return *number < uuids.size() ? number : std::nullopt;
  }
  const auto matches = [&](const std::string& uuid) { return starts_uuid(item, uuid); };
  if (std::count_if(uuids.begin(), uuids.end(), matches) != 1) return std::nullopt;
  return std::find_if(uuids.begin(), uuids.end(), matches) - uuids.begin();
}

}  // namespace

std::string Device::label() const {
  const bool is_gpu = platform == platform::nvidia || platform == platform::amd;
  return sformat("{} {}", is_gpu ? "GPU" : platform, number);
}

const Platform* Gpus::find(const std::string& platform) const {
  const auto found = std::find_if(platforms.begin(), platforms.end(),
                                  [&](const Platform& each) { return each.name == platform; });
  return found != platforms.end() ? &*found : nullptr;
}

DeviceList Gpus::all() const {
  DeviceList places(devices.size());
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::string Gpus::labels_of(const DeviceList& places) const {
  Strings labels;
  for (const std::size_t place : places) labels.push_back(devices[place].label());
  return join(labels, ", ");
}

void Gpus::show_only(const DeviceList& chosen, Environment& environment) const {
  for (const Platform& platform : platforms) {
    Strings tokens;
    Strings numbers;
    for (const std::size_t place : chosen) {
      if (devices[place].platform != platform.name) continue;
      numbers.push_back(std::to_string(tokens.size()));
      tokens.push_back(devices[place].token);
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
    for (std::size_t place = 0; place < devices.size(); ++place) {
      numbers.push_back(devices[place].number);
      if (item != devices[place].number && !starts_uuid(item, devices[place].uuid)) continue;
      ++found;
      if (!contains(chosen, place)) chosen.push_back(place);
    }
    if (found == 1 || (found > 1 && whole_number(item))) continue;
    throw usage_error(
        sformat("--gpus names {}, which is not one of the visible devices", shell_quote(item)),
        sformat("choose from {}; --doctor describes them", join(numbers, ", ")));
  }
  std::vector<Device> kept;
  for (const std::size_t place : chosen) kept.push_back(devices[place]);
  devices = std::move(kept);
  for (Platform& platform : platforms) {
    const auto is_its = [&](const Device& device) { return device.platform == platform.name; };
    if (platform.variable.empty() || platform.trouble ||
        std::any_of(devices.begin(), devices.end(), is_its)) {
      continue;
    }
    platform.trouble = {"--gpus names none of its devices", "add one"};
  }
}

DeviceList apply_visibility_list(std::string_view list, const Strings& uuids) {
  DeviceList places;
  for (const auto& item : split(list, ",")) {
    const auto place = place_of(trim(item), uuids);
    if (!place || contains(places, *place)) break;
    places.push_back(*place);
  }
  return places;
}

const Strings& visibility_variables() {
  static const Strings names{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                             "GPU_DEVICE_ORDINAL"};
  return names;
}

}  // namespace kpack
