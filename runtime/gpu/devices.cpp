#include "gpu/devices.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/gpu_marks.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

bool starts_uuid(std::string_view item, const std::string& uuid) {
  return item.size() > std::string_view("GPU-").size() &&
         lower_case(uuid).starts_with(lower_case(item));
}

std::optional<std::size_t> index_of(std::string_view item, const Strings& uuids) {
  if (const auto number = whole_number(item)) return *number < uuids.size() ? number : std::nullopt;
  const auto matches = [&](const std::string& uuid) { return starts_uuid(item, uuid); };
  if (std::count_if(uuids.begin(), uuids.end(), matches) != 1) return std::nullopt;
  return std::find_if(uuids.begin(), uuids.end(), matches) - uuids.begin();
}

// Once a device is gone, its driver may number the others anew.
std::string token_of(const Device& device, const std::vector<Device>& all) {
  const bool any_gone =
      std::ranges::any_of(all, [](const auto& each) { return !each.fault.empty(); });
  const bool has_own_uuid =
      !device.uuid.empty() && std::ranges::count(all, device.uuid, &Device::uuid) == 1;
  return any_gone && has_own_uuid && whole_number(device.token) ? device.uuid : device.token;
}

// Shares are counted in millionths, so that three thirds fit and no sum drifts.
constexpr unsigned long whole = 1'000'000;

unsigned long parts_of_each(const Claim& claim) {
  return std::max(1UL, static_cast<unsigned long>(std::min(claim.amount, 1.0) * whole));
}

void fix_pool_of(const Vendor& vendor, Environment& environment) {
  const std::string& name = vendor.driver.visibility_variables.front();
  if (const auto list = environment.find(name))
    environment.set(pool_variable_prefix + name, vendor.driver.list_reader + ":" + *list);
}

}  // namespace

std::string Device::label() const {
  return sformat("{} {}", find_vendor(platform) != nullptr ? "GPU" : platform, number);
}

std::string Device::describe_fault() const {
  return sformat("{} is out of service: {}", label(), fault);
}

const Platform* Gpus::find(const std::string& platform) const {
  const auto found = std::ranges::find(platforms, platform, &Platform::name);
  return found != platforms.end() ? &*found : nullptr;
}

DeviceList Gpus::all() const {
  DeviceList indexes(devices.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

DeviceList Gpus::in_service(DeviceList indexes) const {
  std::erase_if(indexes, [&](std::size_t index) { return !devices[index].fault.empty(); });
  return indexes;
}

std::string Gpus::labels_of(const DeviceList& indexes) const {
  Strings labels;
  for (const std::size_t index : indexes) labels.push_back(devices[index].label());
  return join(labels, ", ");
}

Strings Gpus::architectures_of(const DeviceList& indexes) const {
  Strings names;
  for (const std::size_t index : indexes) names.push_back(devices[index].abilities.architecture);
  return names;
}

void Gpus::show_only(const DeviceList& chosen, Environment& environment) const {
  for (const Platform& platform : platforms) {
    Strings tokens;
    Strings numbers;
    for (const std::size_t index : chosen) {
      if (devices[index].platform != platform.name) continue;
      numbers.push_back(std::to_string(tokens.size()));
      tokens.push_back(token_of(devices[index], devices));
    }
    if (tokens.empty() || platform.variable.empty()) continue;
    const auto before = environment.find(platform.variable);
    environment.set(platform.variable, join(tokens, ","));
    for (const Vendor& vendor : vendors()) {
      if (vendor.driver.visibility_variables.front() == platform.variable)
        fix_pool_of(vendor, environment);
    }
    if (hides_all(before)) environment.set(platform.variable, *before);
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
    if (!platform.variable.empty() && !platform.failure &&
        std::ranges::count(devices, platform.name, &Device::platform) == 0)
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
    for (const Vendor& vendor : vendors())
      std::ranges::copy(vendor.driver.visibility_variables, std::back_inserter(all));
    return all;
  }();
  return names;
}

bool hides_all(const std::optional<std::string>& list) {
  return list == "" || list == "-1";
}

void fix_pool(Environment& environment) {
  for (const Vendor& vendor : vendors()) fix_pool_of(vendor, environment);
}

std::size_t Claim::count() const {
  return static_cast<std::size_t>(
      std::min(std::max(amount, 1.0), static_cast<double>(devices.size())));
}

std::size_t Claim::most_at_once() const {
  if (devices.empty()) return 0;
  return devices.size() / count() * (whole / parts_of_each(*this));
}

std::optional<DeviceList> DevicePool::take(const Claim& claim) {
  DeviceList free = claim.devices;
  std::erase_if(free, [&](std::size_t place) { return taken_out_.contains(place); });
  const std::size_t count = std::min(claim.count(), free.size());
  std::erase_if(free,
                [&](std::size_t place) { return used_[place] + parts_of_each(claim) > whole; });
  if (free.size() < count) return std::nullopt;
  std::stable_sort(free.begin(), free.end(),
                   [&](std::size_t left, std::size_t right) { return used_[left] < used_[right]; });
  free.resize(count);
  for (const std::size_t place : free) used_[place] += parts_of_each(claim);
  return free;
}

void DevicePool::give_back(const Claim& claim, const DeviceList& devices) {
  for (const std::size_t place : devices) used_[place] -= parts_of_each(claim);
}

std::string DevicePool::why_too_few(const Claim& claim) const {
  Strings reasons;
  for (const auto& [place, why] : taken_out_) {
    if (contains(claim.devices, place)) reasons.push_back(why);
  }
  return claim.devices.size() - reasons.size() < claim.count() ? join(reasons, "; ") : "";
}

}  // namespace kpack
