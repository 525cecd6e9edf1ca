// `kpack run`: one bundle on many machines, through ssh or srun.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "bundle/bundle.hpp"
#include "lab/merge/merge.hpp"

namespace kpack {

struct FleetOptions {
  std::string bundle;
  Strings hosts;  // Each value of --hosts, which may be a list.
  std::string hosts_file;
  std::optional<std::string> slurm;  // srun's options.
  std::string ssh = "ssh";
  std::string mode = "each";
  std::optional<std::string> balance_report;
  std::size_t at_once = 16;
  std::string remote_folder = ".cache";
  std::string output_folder = "kpack-results";
  Strings arguments;  // The words after --, for the bundle.
  MergeOptions reports;
};

// Runs the bundle on every host, merges the reports, and returns the exit code.
int run_fleet(FleetOptions options);

// What `kpack run` sends to every host. It is checked before any host is contacted.
struct Shipment {
  // Throws Fault::usage for options that cannot work on another machine.
  explicit Shipment(const FleetOptions& options);

  // Returns the shell script for a host: one line with no single quote, so that any login shell can
  // pass it to sh. The script prints `greeting`, reads the bundle's size and bytes, prints
  // `ready_line` and starts the bundle. `task` is a number from 0, or a shell variable with such a
  // number.
  [[nodiscard]] std::string script(const std::string& token, const std::string& task) const;
  // The private path at which that script keeps the bundle, relative to the home folder.
  [[nodiscard]] std::string own_path(const std::string& token, const std::string& task) const;

  Bundle bundle;
  std::string folder;
  std::string path;     // On the host.
  std::string request;  // The user's arguments and the files that they name, encoded.
  bool splits;
};

constexpr std::string_view greeting = "kpack-here";  // Followed by CPU, STATE, TASKS and NAME.
constexpr std::string_view ready_line = "kpack-ready";

// Returns `name` with `_` for each character that could mean something in a path or to a shell.
std::string safe_name(std::string_view name);

}  // namespace kpack
