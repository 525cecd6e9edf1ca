#pragma once

#include <CLI/CLI.hpp>

#include "lab/fleet/fleet.hpp"

namespace kpack {

// `kpack run` and `kpack merge`. Both set the exit code.
void add_lab_commands(CLI::App& app, FleetOptions& options, int& exit_code);

// Moves what follows `run … --` into the options, and gives the rest in a form that CLI11 can read.
Strings take_run_arguments(Strings arguments, FleetOptions& options);

}  // namespace kpack
