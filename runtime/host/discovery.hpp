// Finds the devices of each platform that the tests' environment leaves visible.
#pragma once

#include <functional>
#include <string>

#include "gpu/devices.hpp"
#include "gpu/needs.hpp"
#include "host/host.hpp"
#include "process/capture.hpp"

namespace kpack {

// Runs the probe, and is given the path at which the driver's library was seen.
using Probe = std::function<Captured(const std::string& library)>;

// Each adds its platform, with its devices or the reason why there are none.
void find_nvidia(const Host& host, const Environment& environment, const Probe& probe, Gpus& gpus);
// `root` is "" but in tests.
void find_amd(const std::string& root, const Environment& environment, Gpus& gpus);
// Only its drivers are looked for. They choose among their devices themselves.
void find_opencl(const Host& host, const Environment& environment, Gpus& gpus);
void find_accelerator(const Accelerator& kind, const Environment& environment, Gpus& gpus);

// The names or paths of OpenCL's drivers, as the ICD loader finds them.
Strings opencl_drivers(const Environment& environment);

// From the first line of /proc/driver/nvidia/version.
std::string nvidia_module_version(std::string_view text);

// For a visibility variable that leaves nothing.
Diagnostic all_hidden_by(const std::string& variable, const std::string& value);

}  // namespace kpack
