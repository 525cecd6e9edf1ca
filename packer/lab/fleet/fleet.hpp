// `kpack run`: one bundle on many machines, through ssh or srun.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "lab/merge/merge.hpp"

namespace kpack {

struct FleetOptions {
  std::string bundle;
  Strings hosts;  // Each value of --hosts, which may be a list.
  std::string hosts_file;
  std::optional<std::string> slurm;  // srun's options.
  std::string ssh = "ssh";
  std::string mode = "each";
  std::size_t at_once = 16;
  std::string remote_folder = ".cache";
  std::string output_folder = "kpack-results";
  Strings arguments;  // The words after --, for the bundle.
  MergeOptions reports;
};

// Runs the bundle on every host, merges the reports, and returns the exit code.
int run_fleet(FleetOptions options);

}  // namespace kpack
