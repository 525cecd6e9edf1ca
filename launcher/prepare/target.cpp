#include "prepare/target.hpp"

#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/discovery.hpp"
#include "host/find_library.hpp"
#include "host/test_command.hpp"
#include "prepare/option_values.hpp"
#include "prepare/unpacked.hpp"

namespace kpack {
namespace {

// Without persistence mode, cuInit takes seconds for each GPU.
constexpr const char* usual_probe_timeout = "60";
// The run's folders are not there yet. A check gives a relative path the benefit of the doubt.
constexpr const char* nowhere = "not-yet-unpacked";

}  // namespace

Target::Target(const Bundle& bundle, const LauncherOptions& options)
    : bundle_(bundle),
      options_(options.gpu),
      no_cache_(options.no_cache),
      environment_(environment_for_tests(bundle.manifest(), {nowhere, nowhere, nowhere})),
      host_(examine_host(environment_)) {
  find_toolkit(bundle.manifest().host_needs, environment_, host_);
  host_.python = examine_python(bundle.manifest().python, environment_);
}

Strings Target::every_platform() const {
  Strings platforms = schedulable_platforms(bundle_.manifest());
  platforms.emplace_back(platform::opencl);
  return platforms;
}

void Target::find_devices(const Strings& platforms) {
  if (contains(platforms, platform::nvidia)) {
    find_nvidia(
        host_, environment_, [this](const auto& library) { return run_probe(library); }, gpus_);
  }
  if (contains(platforms, platform::amd)) find_amd("", environment_, gpus_);
  if (contains(platforms, platform::opencl)) find_opencl(host_, environment_, gpus_);
  for (const Accelerator& kind : bundle_.manifest().gpu.accelerators) {
    if (contains(platforms, kind.name)) find_accelerator(kind, environment_, gpus_);
  }
  if (!options_.chosen.empty()) gpus_.keep_only(options_.chosen);
}

HostChecker Target::examiner() const {
  return {bundle_.manifest(), host_, environment_, gpus_, options_.required, options_.each};
}

// A bundle of only scripts has no glibc, and the probe then runs on the host's.
Captured Target::run_probe(const std::string& library) const {
  const double seconds = parse_seconds(
      "KPACK_PROBE_TIMEOUT", environment_.get("KPACK_PROBE_TIMEOUT").value_or(usual_probe_timeout));
  const auto workspace = unpack_probe(bundle_, host_, no_cache_);
  const bool has_glibc = !bundle_.manifest().library_sets.empty();
  return run_captured({{workspace->path_of(layout::probe), has_glibc ? "libcuda.so.1" : library},
                       environment_,
                       "/"},
                      seconds);
}

}  // namespace kpack
