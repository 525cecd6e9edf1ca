// What a bundle needs of GPUs: the device code of its files, whether that code fits a GPU, and the
// devices that each suite asks for.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {

// A version for each vendor, such as that of its toolkit.
struct VendorVersions {
  std::map<std::string, std::string> by_platform;

  // Returns "" if the version is unknown.
  [[nodiscard]] std::string of(const std::string& platform) const;
  void keep_newer(const std::string& platform, const std::string& version);
  void keep_newer(const VendorVersions& others);
  bool operator==(const VendorVersions&) const = default;
};

// The device code of one file.
struct DeviceCode {
  std::map<std::string, std::size_t> images;  // The number of images for each target.
  // A part is a unit that a GPU must be able to run, such as one source file's kernels, and is
  // given by its targets. A vendor's library counts as one part, since it has pieces for single
  // architectures by design. Damaged code has no parts, so nothing is claimed about it.
  std::set<Strings> parts;
  // The newest version of the intermediate code, which the driver compiles at run time.
  VendorVersions ir_versions;
  bool of_vendor = false;   // The file is a vendor's library, and not the user's own code.
  VendorVersions toolkits;  // The toolkit that compiled the code. Only the packer knows this.

  [[nodiscard]] Strings targets() const;  // Sorted by comes_before.
  [[nodiscard]] bool is_for(const std::string& platform) const;
};

// Everything that decides which code a GPU can run.
struct GpuAbilities {
  std::string architecture;
  std::string toolkit_version;  // The newest toolkit that the driver supports, if it says.
  // The user's variables can tell a driver to ignore intermediate code, or machine code.
  bool takes_ir = true;
  bool takes_machine_code = true;
};

struct Misfit {
  bool whole = false;     // No part of the code runs.
  Diagnostic diagnostic;  // The problem follows the file's name, as in "has sm_80".
};

// Returns why `gpu` cannot run some part of `code`. Code for other vendors' GPUs is ignored.
std::optional<Misfit> find_misfit(const DeviceCode& code, const GpuAbilities& gpu);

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
  // The suite's files hold device code or link a vendor's runtime, so the suite should open a GPU.
  bool is_built_for_gpu = false;
  // For a suite that is told its devices' numbers, the fewest GPUs that it can share its work
  // among, if it cannot have those that it asks for. Otherwise 0.
  std::size_t fewest = 0;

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
  bool is_pruned = false;  // From --prune. The bundle then runs only on `architectures`.
  std::map<std::string, std::uint64_t> blanked;  // The bytes that --prune blanked, by path.
};

}  // namespace kpack
