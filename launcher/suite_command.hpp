#pragma once

#include "base/spawn.hpp"
#include "bundle/manifest.hpp"
#include "unpacked.hpp"

namespace kpack {

// How to start a suite, but for what its framework adds. `wrapper` is the user's. Throws if the
// suite cannot be started.
Command command_for(const Suite& suite, const Manifest& manifest, const Unpacked& unpacked,
                    const LauncherOptions& options, bool only_to_list);

}  // namespace kpack
