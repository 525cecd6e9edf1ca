#pragma once

#include <map>
#include <set>
#include <string>

#include "base/text.hpp"
#include "bundle/codec.hpp"
#include "cmake/ctest_import.hpp"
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

// The flags of `kpack bundle`, which start out empty, and what they lead to.
struct PackOptions {
  Strings tests;
  Strings kernels;
  Strings data;
  Strings libraries;
  Strings host_libraries;
  Strings excludes;
  Strings environment;
  Strings architectures;
  Strings python_packages;
  Strings requirements;
  Strings host_modules;
  std::string python;
  std::string flavour;
  std::string sysroot;
  std::string output;
  std::string depfile;
  std::string name;
  std::string version;
  std::string build_id;

  std::string config_path;
  std::string profile;
  std::string backend;
  std::string only_kernel;
  std::string configuration;
  Strings presets;
  Stage stage;  // What the flags say of any build.

  int level = 0;
  bool dry_run = false;
  bool force = false;
  bool trace = false;
  bool check = false;
  bool wheel = false;
  bool build = false;
  bool no_ctest = false;

  Config config;
  std::vector<CtestTree> trees;
  // Folders of the programs that kpack built, each with the path of its loose sources, or "".
  std::map<std::string, std::string> built_programs;
  Traced traced;
};

// What the user should hear of, beside the summary.
struct Notes {
  Strings warnings;
  Strings left_out;
  Strings also_taken;  // From beyond the paths that were named.
};

}  // namespace kpack
