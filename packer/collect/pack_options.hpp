#pragma once

#include <string>

#include "base/text.hpp"
#include "bundle/codec.hpp"

namespace kpack {

// The flags of `kpack bundle`, as they were typed.
struct PackOptions {
  Strings tests;
  Strings kernels;
  Strings data;
  Strings libraries;
  Strings host_libraries;
  Strings excludes;
  Strings environment;
  std::string output = "gpu-tests";
  int level = default_level;
  bool dry_run = false;
  bool force = false;
};

// What the user should hear of, beside the summary.
struct Notes {
  Strings warnings;
  Strings left_out;
};

}  // namespace kpack
