// Turns a bundle's command line into LauncherOptions. The flags are declared in run/flags.cpp.
//
// Everything here is a pure function of its inputs: nothing touches a file, or reads a variable of
// this process. The steps that do, such as finding the wrapper on PATH, follow in main.cpp.
#pragma once

#include <string>

#include "base/environment.hpp"
#include "cli/given_flags.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

struct LauncherInputs {
  std::string command;  // argv[0].
  Strings arguments;
  Environment environment;
  GetManifest manifest;
  std::string host_name;     // The kernel's name for this machine.
  unsigned random_seed = 1;  // For --shuffle without a seed.
};

// The flags of the chosen profile count as if they came before the user's own. Throws Fault::usage.
LauncherOptions parse_launcher_arguments(const LauncherInputs& inputs);

// Returns the paths of the reports that the command line asks for, with {host} and {shard} filled
// in. This works for a command line that parse_launcher_arguments() refuses, and for a damaged
// bundle, so that the caller can remove earlier reports when a run fails to begin.
Strings requested_reports(const LauncherInputs& inputs);

}  // namespace kpack
