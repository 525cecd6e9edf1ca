#pragma once

#include <map>
#include <set>
#include <string>

#include "base/text.hpp"
#include "bundle/codec.hpp"
#include "config/config.hpp"

namespace kpack {

// What --trace saw the packed programs open, by their paths in the bundle.
struct Traced {
  std::map<std::string, std::set<std::string>> libraries;  // By program.
  std::map<std::string, std::string> files;                // Each with a program that read it.
  std::map<std::string, std::string>
      dependencies;                    // The paths of what those libraries need, by name.
  std::set<std::string> there_before;  // The sources of the plan that was traced.
};

// The flags of `kpack bundle`, as they were typed, and what they lead to.
struct PackOptions {
  Strings tests;
  Strings kernels;
  Strings data;
  Strings libraries;
  Strings host_libraries;
  Strings excludes;
  Strings environment;
  Strings architectures;
  std::string flavour = "full";
  std::string config_path;
  std::string output = "gpu-tests";
  int level = default_level;
  bool dry_run = false;
  bool force = false;
  bool trace = false;

  Config config;
  Traced traced;
};

// What the user should hear of, beside the summary.
struct Notes {
  Strings warnings;
  Strings left_out;
};

}  // namespace kpack
