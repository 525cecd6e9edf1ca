#pragma once

#include "base/environment.hpp"
#include "bundle/bundle.hpp"
#include "cache/workspace.hpp"
#include "gpu/devices.hpp"
#include "gpu/health_monitor.hpp"
#include "host/host.hpp"
#include "host/host_check.hpp"
#include "prepare/head_start.hpp"
#include "prepare/launcher_options.hpp"
#include "process/spawn.hpp"

namespace kpack {

// This machine, as a bundle's tests will find it. Examining it needs no GPU library.
// A run that will need those libraries has them unpacked while the driver is probed.
class Target {
 public:
  Target(const Bundle& bundle, const LauncherOptions& options);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target();

  // Asking a driver can take seconds, so only these platforms are looked for. Call this once.
  void find_devices(const Strings& platforms);
  [[nodiscard]] Strings every_platform() const;
  // Waits for the libraries that find_devices() has begun to unpack.
  void finish_unpacking();
  // Begins to read the health of the devices that were found. Call this once.
  HealthMonitor& watch_health();
  // Runs a tiny kernel on each device that is in service, if its vendor's row can.
  [[nodiscard]] std::map<std::size_t, KernelTrial> try_kernels();

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] const Gpus& gpus() const { return gpus_; }
  [[nodiscard]] HostChecker checker() const;

 private:
  [[nodiscard]] DeviceSearch device_search();
  [[nodiscard]] Command probe_command(const std::string& name, const std::string& path);
  [[nodiscard]] double probe_timeout() const;

  const Bundle& bundle_;
  const LauncherOptions& options_;
  Environment environment_;
  Host host_;
  Gpus gpus_;
  std::unique_ptr<Workspace> probe_workspace_;
  std::unique_ptr<HeadStart> head_start_;
  std::optional<HealthMonitor> health_;
};

}  // namespace kpack
