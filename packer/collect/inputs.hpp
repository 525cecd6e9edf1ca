// Turns the paths that the user typed into places in the bundle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bundle/index.hpp"
#include "collect/pack_options.hpp"

namespace kpack {

struct Input {
  std::string typed;
  std::string destination;
  Reason reason = Reason::tests;
  bool is_folder = false;
};

struct Inputs {
  // The folder that becomes KPACK_ROOT: the nearest one that holds every --tests path.
  std::string root;
  std::vector<Input> tests;
  std::vector<Input> others;
};

Inputs locate_inputs(const PackOptions& options);

std::map<std::string, std::string> parse_environment(const Strings& assignments);

}  // namespace kpack
