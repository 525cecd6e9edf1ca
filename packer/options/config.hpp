// The parts of kpack.toml that have no flag. docs/config.md describes each key.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpu/needs.hpp"

namespace kpack {

constexpr const char* config_name = "kpack.toml";
constexpr int config_format = 1;

// A [[suite]] table.
struct SuiteSettings {
  std::string match;    // A glob for suite ids, or the name of the program that `sources` make.
  std::string program;  // The path of a program to pack. It is set only if `match` is empty.
  std::string place;    // "FILE:LINE:COLUMN" of the table's match, program or sources.
  Strings sources;
  Strings kernels;
  Strings arguments;
  std::vector<std::pair<std::string, Strings>> argument_sets;
  Strings environment;
  Strings labels;
  Strings wrapper;
  std::optional<double> timeout;
  std::vector<int> skip_codes;
  std::optional<double> gpus;
  std::string platform;
};

// A [[kernel]] table.
struct Kernel {
  std::string name;
  Strings sources;
  std::string backend;
  Strings architectures;
};

// A [[stage]] table: a CMake project to build before packing.
struct Stage {
  std::string source;
  std::string build_folder;
  std::string preset;
  Strings targets;
  Strings definitions;
  std::string install;
};

struct Config {
  std::vector<SuiteSettings> suites;  // If two tables match a suite, the later table wins.
  std::vector<Kernel> kernels;
  std::vector<Stage> stages;
  std::vector<Accelerator> accelerators;
  // The launcher flags that each profile's `run` key gives, by the profile's name.
  std::map<std::string, Strings> profiles;
  // The input paths that the file names, each with its "FILE:LINE:COLUMN", for check_paths().
  std::map<std::string, std::string> named_paths;
};

}  // namespace kpack
