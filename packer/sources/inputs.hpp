// Turns the paths that the user typed into places in the bundle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bundle/index.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

struct Input {
  std::string typed;
  std::string destination;
  Reason reason = Reason::tests;
  bool is_folder = false;
  bool has_only_tests = false;
};

struct Inputs {
  // The folder that becomes KPACK_ROOT: the nearest one that holds every --tests path, and the
  // trees of CTest's.
  std::string root;
  std::vector<Input> tests;
  std::vector<Input> others;
};

// The whole paths by which a build may know it: the real one, and as it was typed.
Strings spellings_of(const std::string& typed);

// The root holds `also` too, if that is given.
Inputs locate_inputs(const PackOptions& options, const std::string& also = {});

std::map<std::string, std::string> parse_environment(const Strings& assignments);

}  // namespace kpack
