#pragma once

#include "bundle/manifest.hpp"
#include "prepare/launcher_options.hpp"
#include "prepare/unpacked.hpp"

namespace kpack {

// Returns the command that starts the host's debugger on `test`, which is a command of `suite`
// without wrappers. The debugger itself runs outside the bundle, with the caller's variables and in
// the caller's folder: see loader/debugged_test.hpp. Throws if the test cannot be debugged here.
Command debugger_command(const Command& test, const Suite& suite, const Manifest& manifest,
                         const Unpacked& unpacked, const LauncherOptions& options);

}  // namespace kpack
