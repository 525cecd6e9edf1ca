#pragma once

#include <map>
#include <set>
#include <string>

#include "base/text.hpp"
#include "bundle/codec.hpp"
#include "options/config.hpp"

namespace kpack {

// The flags of `kpack bundle`, which start out empty.
struct Options {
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
};

}  // namespace kpack
