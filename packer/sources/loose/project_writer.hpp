// Writes the CMake project for tests that have none.
#pragma once

#include <string>
#include <vector>

#include "options/options.hpp"
#include "sources/loose/loose_sources.hpp"

namespace kpack {

struct Project {
  std::vector<Kernel> kernels;  // One kernel for each name.
  std::vector<TestSources> tests;
  std::string backend;    // The backend for the tests' own GPU sources.
  Strings architectures;  // For those sources, and for a kernel that names no architecture.
};

// Returns the text of a CMakeLists.txt. It builds the programs into tests/ of the build folder, and
// each kernel's device code into kernels/.
std::string cmake_project_for(const Project& project);

// What follows is for the vendors' backends.

// A kernel's library or a test's program.
struct CmakeTarget {
  std::string name;
  std::string backend;
  Strings architectures;
  Strings folders;  // The include path.

  [[nodiscard]] Strings architectures_of(const std::string& platform) const;
};

// Says whether the source `text` includes a header that matches the regular expression `header`.
bool includes_header(const std::string& text, const std::string& header);
// Returns each of `texts` after `prefix` as a CMake argument, with a space before each argument.
std::string quote_all(const Strings& texts, const std::string& prefix = {});

}  // namespace kpack
