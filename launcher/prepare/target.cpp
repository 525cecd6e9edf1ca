#include "prepare/target.hpp"

#include "base/error.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/test_command.hpp"
#include "prepare/unpacked.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// A driver that is not kept loaded can take seconds to initialise each GPU.
constexpr const char* usual_probe_timeout = "60";
// Stands for the run's folders, which do not exist yet. The host checks assume that a file at a
// relative path will exist.
constexpr const char* nowhere = "not-yet-unpacked";

}  // namespace

Target::Target(const Bundle& bundle, const LauncherOptions& options)
    : bundle_(bundle),
      options_(options),
      environment_(environment_for_tests(bundle.manifest(), {nowhere, nowhere, nowhere})),
      host_(examine_host(bundle.manifest(), environment_)) {}

// The host was refused, so the unpacking stops, and its unfinished files go.
Target::~Target() {
  if (!head_start_) return;
  head_start_.reset();
  try {
    sweep_runs(probe_workspace_->cache(), host_.boot_id, probe_workspace_->run_folder());
  } catch (const Error&) {
    return;  // The next run sweeps.
  }
}

void Target::finish_unpacking() {
  if (!head_start_) return;
  head_start_->finish(progress_bar("unpacking", true));
  head_start_.reset();
}

Strings Target::every_platform() const {
  Strings platforms = schedulable_platforms(bundle_.manifest().gpu);
  platforms.emplace_back(platform::opencl);
  return platforms;
}

void Target::find_devices(const Strings& platforms) {
  gpus_ = find_gpus(platforms, bundle_.manifest().gpu.accelerators, host_, device_search());
  if (!options_.gpu.chosen.empty()) gpus_.keep_only(options_.gpu.chosen);
}

HostChecker Target::checker() const {
  return {bundle_.manifest(), host_, environment_, gpus_, options_.gpu.required, options_.gpu.each};
}

HealthMonitor& Target::watch_health() {
  return health_.emplace(gpus_, device_search(), gpus_.devices.empty() ? 0 : probe_timeout());
}

std::map<std::size_t, KernelTrial> Target::try_kernels() {
  std::map<std::size_t, KernelTrial> trials;
  for (const Vendor& vendor : vendors()) {
    DeviceList places = gpus_.in_service(gpus_.all());
    std::erase_if(places, [&](std::size_t place) {
      return gpus_.devices[place].platform != vendor.platform;
    });
    if (places.empty() || vendor.driver.try_kernel == nullptr) continue;
    std::vector<Device> devices;
    for (const std::size_t place : places) devices.push_back(gpus_.devices[place]);
    auto place = places.begin();
    for (KernelTrial& trial : vendor.driver.try_kernel(device_search(), devices))
      trials.emplace(*place++, std::move(trial));
  }
  return trials;
}

DeviceSearch Target::device_search() {
  return {.environment = environment_,
          .find_library = [this](const auto& name) { return find_host_library(name, host_); },
          .probe_command = std::bind_front(&Target::probe_command, this),
          .run_probes =
              [this](const auto& commands) { return run_all_captured(commands, probe_timeout()); }};
}

// A bundle of only scripts has no glibc, and the probe then runs on the host's.
Command Target::probe_command(const std::string& name, const std::string& path) {
  if (!probe_workspace_) {
    probe_workspace_ = unpack_probe(bundle_, host_, options_.no_cache);
    if (options_.action == LauncherOptions::Action::run)
      head_start_ = start_unpacking_libraries(bundle_, host_, *probe_workspace_);
  }
  const bool has_glibc = !bundle_.manifest().library_sets.empty();
  return {{probe_workspace_->path_of(layout::probe), has_glibc ? name : path}, environment_, "/"};
}

double Target::probe_timeout() const {
  return parse_seconds("KPACK_PROBE_TIMEOUT",
                       environment_.get("KPACK_PROBE_TIMEOUT").value_or(usual_probe_timeout));
}

}  // namespace kpack
