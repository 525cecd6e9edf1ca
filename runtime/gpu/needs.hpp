// What a bundle knows of the GPUs that its suites need.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "gpu/device_code.hpp"

namespace kpack {

// An amount of GPUs is 0, a share of one GPU, a whole number, or all_gpus.
constexpr double all_gpus = std::numeric_limits<double>::infinity();
constexpr std::size_t most_gpus = 1024;

// Accepts "none", "0.25", "1/4", "2" or "all".
std::optional<double> parse_gpu_amount(std::string_view text);
std::string gpu_amount_to_string(double amount);

// What one suite needs.
struct GpuNeed {
  Strings platforms;  // A device of any of these will do. If there are none, no device is needed.
  std::optional<double> asked;  // The amount of GPUs, if the suite's settings give one.
  Strings code;                 // The files with device code that the suite loads.
  VendorVersions toolkits;      // The toolkits that the suite was built with.
  Strings only_for;  // The architectures whose side files were packed, if some were left out.
  Strings toolkit_libraries;  // The libraries that a lean bundle leaves to the host.

  bool operator==(const GpuNeed&) const = default;
};

// A kind of device that the user has declared.
struct Accelerator {
  std::string name;
  std::string device_nodes;  // A glob.
  std::string variable;      // The variable that lists the visible devices by number.
  Strings host_libraries;    // Globs. A suite that links such a library needs such a device.
};

// A part of a toolkit, such as its BLAS library.
struct Component {
  std::string name;
  std::string version;
  Strings files;  // SONAMEs.
  bool packed = true;
};

// What a whole bundle contains for GPUs.
struct GpuFacts {
  bool lean = false;
  Strings architectures;  // From --arch.
  VendorVersions toolkits;
  std::vector<Component> components;
  std::map<std::string, DeviceCode> code;  // By path.
  std::vector<Accelerator> accelerators;
};

}  // namespace kpack
