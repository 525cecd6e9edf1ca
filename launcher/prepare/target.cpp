#include "prepare/target.hpp"

#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/test_command.hpp"
#include "prepare/unpacked.hpp"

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

Strings Target::every_platform() const {
  Strings platforms = schedulable_platforms(bundle_.manifest().gpu);
  platforms.emplace_back(platform::opencl);
  return platforms;
}

void Target::find_devices(const Strings& platforms) {
  gpus_ = find_gpus(platforms, bundle_.manifest().gpu.accelerators, host_, environment_,
                    [this](const auto& name, const auto& path) { return run_probe(name, path); });
  if (!options_.gpu.chosen.empty()) gpus_.keep_only(options_.gpu.chosen);
}

HostChecker Target::checker() const {
  return {bundle_.manifest(), host_, environment_, gpus_, options_.gpu.required, options_.gpu.each};
}

// A bundle of only scripts has no glibc, and the probe then runs on the host's.
Captured Target::run_probe(const std::string& name, const std::string& path) const {
  const double seconds = parse_seconds(
      "KPACK_PROBE_TIMEOUT", environment_.get("KPACK_PROBE_TIMEOUT").value_or(usual_probe_timeout));
  const auto workspace = unpack_probe(bundle_, host_, options_.no_cache);
  const bool has_glibc = !bundle_.manifest().library_sets.empty();
  return run_captured(
      {{workspace->path_of(layout::probe), has_glibc ? name : path}, environment_, "/"}, seconds);
}

}  // namespace kpack
