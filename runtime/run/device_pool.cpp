#include "run/device_pool.hpp"

#include <algorithm>

namespace kpack {
namespace {

// Shares are counted in millionths, so that three thirds fit and no sum drifts.
constexpr unsigned long whole = 1'000'000;

unsigned long parts_of_each(const Claim& claim) {
  return std::max(1UL, static_cast<unsigned long>(std::min(claim.amount, 1.0) * whole));
}

}  // namespace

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
  std::erase_if(free,
                [&](std::size_t place) { return used_[place] + parts_of_each(claim) > whole; });
  if (free.size() < claim.count()) return std::nullopt;
  std::stable_sort(free.begin(), free.end(),
                   [&](std::size_t left, std::size_t right) { return used_[left] < used_[right]; });
  free.resize(claim.count());
  for (const std::size_t place : free) used_[place] += parts_of_each(claim);
  return free;
}

void DevicePool::give_back(const Claim& claim, const DeviceList& devices) {
  for (const std::size_t place : devices) used_[place] -= parts_of_each(claim);
}

}  // namespace kpack
