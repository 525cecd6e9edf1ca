#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// What --trace saw the packed programs open, by their paths in the bundle.
struct Traced {
  std::map<std::string, std::set<std::string>> libraries;  // By program.
  std::map<std::string, std::string> files;                // Each with a program that read it.
  std::map<std::string, std::string>
      dependencies;                    // The paths of what those libraries need, by name.
  std::set<std::string> there_before;  // The sources of the plan that was traced.
};

struct PackOptions : Options {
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
