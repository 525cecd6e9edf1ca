// The source for tests that are only source files, either loose or declared in kpack.toml.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/diagnostics.hpp"
#include "options/options.hpp"

namespace kpack {

struct TestSources {
  std::string name;  // The program's path below tests/.
  Strings sources;   // Whole paths.
  Strings kernels;   // By name.
};

// Each source with a main() or with test cases is a program, and the others are linked into all.
std::vector<TestSources> find_loose_tests(const std::string& path);
// Returns the test sources at the top of `folder` whose program is missing or older.
Strings unbuilt_tests_in(const std::string& folder);
bool is_compilable(const std::string& path);
bool has_main(const std::string& text);

// Writes the CMake project for the kernels and tests that kpack.toml declares. Returns its folder.
std::string generate_declared(const Options& options, const Logger& say);

}  // namespace kpack
