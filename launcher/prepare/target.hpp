#pragma once

#include "base/environment.hpp"
#include "bundle/bundle.hpp"
#include "gpu/devices.hpp"
#include "host/host.hpp"
#include "host/host_check.hpp"
#include "prepare/launcher_options.hpp"
#include "process/spawn.hpp"

namespace kpack {

// This machine, as a bundle's tests will find it. Examining it unpacks no GPU library.
class Target {
 public:
  Target(const Bundle& bundle, const LauncherOptions& options);

  // Asking a driver can take seconds, so only these platforms are looked for. Call this once.
  void find_devices(const Strings& platforms);
  [[nodiscard]] Strings every_platform() const;

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] const Gpus& gpus() const { return gpus_; }
  [[nodiscard]] HostChecker checker() const;

 private:
  [[nodiscard]] Captured run_probe(const std::string& name, const std::string& path) const;

  const Bundle& bundle_;
  const LauncherOptions& options_;
  Environment environment_;
  Host host_;
  Gpus gpus_;
};

}  // namespace kpack
