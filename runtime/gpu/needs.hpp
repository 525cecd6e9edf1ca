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

// An amount of GPUs is 0, a share of one, a whole number, or this.
constexpr double all_gpus = std::numeric_limits<double>::infinity();
constexpr std::size_t most_gpus = 1024;

// "none", "0.25", "1/4", "2" or "all".
std::optional<double> parse_gpu_amount(std::string_view text);
std::string gpu_amount_to_string(double amount);

struct GpuNeed {
  Strings platforms;            // A device of any one will do. Without any, it needs none.
  std::optional<double> asked;  // If it has said how many.
  Strings code;                 // The files with device code that it loads.
  std::string cuda_version;     // Of its toolkit.
  Strings only_for;  // The architectures whose side files were packed, if others' were not.
  Strings toolkit_libraries;  // Those that a lean bundle leaves to the host.

  bool operator==(const GpuNeed&) const = default;
};

// A kind of device that the user has declared.
struct Accelerator {
  std::string name;
  std::string device_nodes;  // A glob.
  std::string variable;      // It lists the visible devices by number.
  Strings host_libraries;    // Globs. A suite that links one needs such a device.
};

// cuDNN, rocBLAS and the like.
struct Component {
  std::string name;
  std::string version;
  Strings files;  // SONAMEs.
  bool packed = true;
};

struct GpuFacts {
  bool lean = false;
  Strings architectures;  // From --arch.
  std::string cuda_version;
  std::string rocm_version;
  std::vector<Component> components;
  std::map<std::string, DeviceCode> code;  // By path.
  std::vector<Accelerator> accelerators;
};

}  // namespace kpack
