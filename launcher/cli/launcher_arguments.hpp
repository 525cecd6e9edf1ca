// Turns a bundle's command line into LauncherOptions. The flags are declared in run/flags.cpp.
//
// Everything here is a pure function of its inputs: nothing touches a file, or reads a variable of
// this process. The steps that do, such as finding the wrapper on PATH, follow in main.cpp.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "bundle/manifest.hpp"
#include "prepare/launcher_options.hpp"
#include "run/flags.hpp"
#include "run/selection.hpp"

namespace kpack {

// Returns the bundle's manifest, or throws. It is called only when needed, so that --help and
// --cache work in a damaged bundle.
using GetManifest = std::function<const Manifest&()>;

struct GivenFlags {
  // Every flag of the table, with the values that it was given. A bare flag's value is "".
  std::map<const Flag*, Strings> values;
  Strings ids;
  Strings forwarded_flags;  // Unknown flags, for a framework with CommandLineHooks.
  Strings own_flags;        // The bundle's long flags that were given as --NAME, without values.
  Strings test_arguments;   // After `--`.
  Strings exec_command;     // After --exec.
  bool doctor_as_json = false;
  std::string help;  // The text for --help, if that flag was given.

  // `name` must be in the table.
  [[nodiscard]] const Strings& all(std::string_view name) const {
    return values.at(find_flag(name));
  }
  [[nodiscard]] bool has(std::string_view name) const { return !all(name).empty(); }
  [[nodiscard]] std::optional<std::string> last(std::string_view name) const {
    return has(name) ? std::optional(all(name).back()) : std::nullopt;
  }
};

// The first half of parsing, in given_flags.cpp: sorts the words of a command line by flag.
// Throws Fault::usage for an unknown flag, a missing value, or flags that exclude each other.
GivenFlags read_flags(const std::string& command, const Strings& words,
                      const GetManifest& manifest);

// Returns the shard to run. `typed` is the value of --shard: "2/4", or "auto" to read the variables
// of Slurm or a CI service, or "auto/4" for Kubernetes, which does not give the count. Without the
// flag, GTEST_TOTAL_SHARDS and GTEST_SHARD_INDEX apply. Throws Fault::usage.
Shard shard_for(const std::optional<std::string>& typed, const Environment& environment);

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

// Returns the paths of the reports that the command line and GTEST_OUTPUT ask for, with {host} and
// {shard} filled in. This works for a command line that parse_launcher_arguments() refuses, and for
// a damaged bundle, so that the caller can remove earlier reports when a run fails to begin.
Strings requested_reports(const LauncherInputs& inputs);

}  // namespace kpack
