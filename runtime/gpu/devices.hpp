// The devices that a run may use, and how a process is confined to some of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/environment.hpp"
#include "gpu/device_code.hpp"

namespace kpack {

struct Device {
  std::string platform;
  std::string number;  // As the caller's visibility list has it, and as --gpus takes it.
  std::string name;
  std::string uuid;
  std::string token;  // What stands for it in the visibility variable.
  GpuAbilities abilities;
  bool exclusive = false;  // Only one process can use it at a time.

  // "GPU 4".
  [[nodiscard]] std::string label() const;
};

using DeviceList = std::vector<std::size_t>;  // Places in Gpus::devices.

struct Platform {
  std::string name;
  std::string driver;        // Its version, or for OpenCL the drivers' names.
  std::string cuda_version;  // The newest that the driver knows.
  std::string variable;
  Strings cleared;         // These would filter the devices a second time.
  std::string renumbered;  // And this is to list them all, from 0.
  bool is_installed = false;
  std::optional<Diagnostic> trouble;  // Why it offers no device.
};

struct Gpus {
  std::vector<Platform> platforms;  // Those that were looked for.
  std::vector<Device> devices;      // Only the visible ones.
  Strings warnings;

  [[nodiscard]] const Platform* find(const std::string& platform) const;
  [[nodiscard]] DeviceList all() const;
  // "GPU 4, GPU 5".
  [[nodiscard]] std::string labels_of(const DeviceList& places) const;
  // Hides all other devices of their platforms.
  void show_only(const DeviceList& chosen, Environment& environment) const;
  // Drops the devices that the items of --gpus do not name. Throws Fault::usage.
  void keep_only(const Strings& items);
};

// The places of the devices that a visibility variable leaves, in its order. An item is a place or
// the start of a UUID. The list ends at the first that is neither, or that is a repeat.
DeviceList apply_visibility_list(std::string_view list, const Strings& uuids);

// Every variable by which the known platforms hide devices.
const Strings& visibility_variables();

}  // namespace kpack
