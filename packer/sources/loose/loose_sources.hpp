// Tells which programs a folder of sources is meant to give.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace kpack {

struct TestSources {
  std::string name;  // The program's path below tests/.
  Strings sources;   // Whole paths.
  Strings kernels;   // By name.
};

// Each source with a main() or with test cases is a program, and the others are linked into all.
std::vector<TestSources> find_loose_tests(const std::string& path);
bool is_compilable(const std::string& path);
bool has_main(const std::string& text);

}  // namespace kpack
