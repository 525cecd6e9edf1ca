// The commands of a bundle that do more than print.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "commands/reports.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

// Each unpacks the bundle, runs or lists the selected tests, and returns the exit code.
int run_tests(const Bundle& bundle, const LauncherOptions& options, Reports& reports);
int list_tests(const Bundle& bundle, const LauncherOptions& options);

// Runs --exec or --debugger. Returns the program's or the debugger's exit code, as a shell would.
int exec_program(const Bundle& bundle, const LauncherOptions& options);

// Runs --doctor, which says whether this host can run the tests. Returns the exit code.
int run_doctor(const Bundle& bundle, const LauncherOptions& options);

// A bundle's side of `kpack run`: see base/wire.hpp, and its user in packer/lab.
// Runs the bundle with the arguments that arrive on standard input, and sends the results back.
// The bundle was started under a private name beside `path`, so that no other run could replace it.
// It is now linked to `path`, where the next run will find it.
void serve(const Bundle& bundle, const std::string& path, const std::string& task);

}  // namespace kpack
