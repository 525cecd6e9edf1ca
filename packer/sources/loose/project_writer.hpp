// Writes the CMake project for tests that have none.
#pragma once

#include <string>
#include <vector>

#include "options/config.hpp"
#include "sources/loose/loose_sources.hpp"

namespace kpack {

struct Project {
  std::vector<Kernel> kernels;  // One for each name.
  std::vector<TestSources> tests;
  std::string backend;    // For the tests' own .cu files: cuda, rocm or cpu.
  Strings architectures;  // For those, and for a kernel that names none.
};

// Programs are built into tests/ of the build folder, and each kernel's device code into kernels/.
std::string cmake_project_for(const Project& project);

}  // namespace kpack
