// The device code of one file, and whether it fits a GPU.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/diagnostic.hpp"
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

struct DeviceCode {
  std::map<std::string, std::size_t> images;  // The number of images for each target.
  // A part is a unit that a GPU must be able to run, such as one source file's kernels, and is
  // given by its targets. A vendor's library counts as one part, since it has pieces for single
  // architectures by design. Damaged code has no parts, so nothing is claimed about it.
  std::set<Strings> parts;
  // The newest version of the intermediate code, which the driver compiles at run time.
  VendorVersions ir_versions;
  bool of_vendor = false;  // The file is a vendor's library, and not the user's own code.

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

}  // namespace kpack
