// The device code of one file, and whether it fits a GPU.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace kpack {

struct DeviceCode {
  std::map<std::string, std::size_t> images;  // How many there are for each target.
  // The targets of each part that a GPU must be able to run, such as a source file's kernels.
  // A vendor's library is all one part, since it has pieces for single architectures by design.
  // There are none if nothing can be said, as of damaged code.
  std::set<Strings> parts;
  std::string ptx_version;  // The newest ISA.
  bool of_vendor = false;

  [[nodiscard]] Strings targets() const;  // In order.
  [[nodiscard]] bool is_for(const std::string& platform) const;
};

// All that decides which code a GPU takes.
struct GpuAbilities {
  std::string architecture;
  std::string cuda_version;  // The driver's.
  bool takes_ptx = true;     // CUDA_DISABLE_PTX_JIT.
  bool takes_cubins = true;  // CUDA_FORCE_PTX_JIT.
};

struct Misfit {
  bool whole = false;  // No part of it runs.
  Diagnostic trouble;  // The problem reads on from the file's name.
};

// Code for another vendor's GPUs is not judged.
std::optional<Misfit> find_misfit(const DeviceCode& code, const GpuAbilities& gpu);

}  // namespace kpack
