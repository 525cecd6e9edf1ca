// Whether a suite can run on this host. --doctor shows this, and a run acts on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "bundle/manifest.hpp"
#include "gpu/devices.hpp"
#include "host/host.hpp"

namespace kpack {

struct HostCheck {
  Strings platforms;   // Those of which it needs one, if any.
  double amount = 0;   // Of devices, for each of its processes.
  DeviceList visible;  // The devices of the platform that it will use.
  DeviceList usable;   // Those of them that it can run on.

  std::optional<Diagnostic> obstacle;         // It cannot start.
  std::optional<Diagnostic> no_gpu;           // It needs a GPU, and can use none.
  std::string reason_to_skip;                 // It asks for more than there are.
  std::vector<Diagnostic> doubts;             // It runs, and may fail.
  bool lacks_libraries = false;               // That is one of the doubts.
  std::map<std::size_t, Diagnostic> misfits;  // Why not, for each device that is not usable.
};

struct HostChecker {
  const Manifest& manifest;
  const Host& host;
  const Environment& environment;  // The tests'.
  const Gpus& gpus;
  std::size_t required = 0;  // From --require-gpu.
  bool each = false;         // From --each-gpu, with which the devices are taken one at a time.

  [[nodiscard]] HostCheck check(const Suite& suite) const;
  // What --require-gpu lacks, if anything.
  [[nodiscard]] std::optional<Diagnostic> shortage() const;
  // The --kernels files belong to no one suite.
  [[nodiscard]] std::vector<Diagnostic> doubts_of_kernels() const;
};

// Those that a suite could use if it does not say which.
Strings schedulable_platforms(const Manifest& manifest);

}  // namespace kpack
