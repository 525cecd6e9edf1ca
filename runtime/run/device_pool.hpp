// Lends devices to processes, and never more than the whole of one.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "gpu/devices.hpp"

namespace kpack {

// What each process of a suite takes.
struct Claim {
  DeviceList devices;  // Those that would do.
  double amount = 0;   // A share of one, or a number of them. More than there are means all.

  // How many devices a process gets.
  [[nodiscard]] std::size_t count() const;
  // How many such processes can run at once, or 0 if devices set no limit.
  [[nodiscard]] std::size_t most_at_once() const;
};

class DevicePool {
 public:
  // Empty if they are not free now. The least used go first.
  std::optional<DeviceList> take(const Claim& claim);
  void give_back(const Claim& claim, const DeviceList& devices);

 private:
  std::map<std::size_t, unsigned long> used_;  // In parts of each device.
};

}  // namespace kpack
