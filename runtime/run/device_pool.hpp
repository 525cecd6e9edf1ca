// Lends devices, or shares of a device, to processes. A device is never oversubscribed.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "gpu/devices.hpp"

namespace kpack {

// The devices that each process of a suite needs.
struct Claim {
  DeviceList devices;  // The devices that the suite can run on.
  double amount = 0;   // A share of one device, or a number of devices. Too many means all.

  // How many devices a process gets.
  [[nodiscard]] std::size_t count() const;
  // How many such processes can run at once, or 0 if devices set no limit.
  [[nodiscard]] std::size_t most_at_once() const;
};

class DevicePool {
 public:
  // Lends the least used devices that satisfy `claim`. Returns nothing if too few are free.
  std::optional<DeviceList> take(const Claim& claim);
  void give_back(const Claim& claim, const DeviceList& devices);

 private:
  std::map<std::size_t, unsigned long> used_;  // Millionths of each device that are lent.
};

}  // namespace kpack
