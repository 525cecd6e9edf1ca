#pragma once

#include "bundle/bundle.hpp"
#include "commands/reports.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// Each unpacks the bundle, runs or lists the selected tests, and returns the exit code.
int run_tests(const Bundle& bundle, const LauncherOptions& options, Reports& reports);
int list_tests(const Bundle& bundle, const LauncherOptions& options);

}  // namespace kpack
