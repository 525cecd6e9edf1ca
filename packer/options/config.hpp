// What only kpack.toml can say. docs/config.md gives its keys.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpu/needs.hpp"

namespace kpack {

constexpr const char* config_name = "kpack.toml";
constexpr int config_format = 1;

struct SuiteSettings {
  std::string match;    // A glob for ids, or the name of a suite with sources.
  std::string program;  // In its place, the path of one to pack.
  std::string place;    // "FILE:LINE:COLUMN".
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

struct Kernel {
  std::string name;
  Strings sources;
  std::string backend;
  Strings architectures;
};

struct Stage {
  std::string source;
  std::string build_folder;
  std::string preset;
  Strings targets;
  Strings definitions;
  std::string install;
};

struct Config {
  std::vector<SuiteSettings> suites;  // Of two that match, the later wins.
  std::vector<Kernel> kernels;
  std::vector<Stage> stages;
  std::vector<Accelerator> accelerators;
  std::map<std::string, Strings> profiles;         // The flags that each gives a run.
  std::map<std::string, std::string> named_paths;  // Each with the place that names it.
};

}  // namespace kpack
