// Keeps a bundle that was packed with --prune away from the GPUs whose code it has blanked.
//
// A driver trusts the headers, which still list every architecture, and takes the image that fits
// best. An sm_86 GPU could run the sm_80 code that was kept, but its driver would take the blanked
// sm_86 code. So only the very architectures of --arch will do. And a runtime may load code for
// each GPU that it can see, even in a suite that is said to need none. So the whole host is judged,
// and not each suite.
#pragma once

#include <optional>

#include "base/environment.hpp"
#include "gpu/devices.hpp"

namespace kpack {

// Returns the platforms whose GPUs must be found before any packed program starts. There are none
// unless the bundle is pruned.
Strings pruned_platforms(const GpuFacts& facts);

// Returns why the bundle must not start a program, if one of `gpus` is a reason.
std::optional<Diagnostic> find_unlisted_gpu(const GpuFacts& facts, const Gpus& gpus);
// Throws that reason.
void refuse_unlisted_gpus(const GpuFacts& facts, const Gpus& gpus);

// A pruned platform may have GPUs though none is among `gpus`, as when the probe has timed out.
// This hides them from the driver in each process that gets `environment`.
void hide_unchecked_gpus(const GpuFacts& facts, const Gpus& gpus, Environment& environment);

}  // namespace kpack
