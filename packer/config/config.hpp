// kpack.toml. docs/config.md gives its keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/needs.hpp"

namespace kpack {

constexpr const char* config_name = "kpack.toml";
constexpr int config_format = 1;

struct SuiteSettings {
  std::string match;  // A glob for ids.
  std::string place;  // "FILE:LINE:COLUMN".
  std::optional<double> gpus;
  std::string platform;
};

struct Config {
  std::vector<SuiteSettings> suites;  // Of two that match, the later wins.
  std::vector<Accelerator> accelerators;
};

// A mistake throws, with its line and column.
Config read_config(const std::string& path);

}  // namespace kpack
