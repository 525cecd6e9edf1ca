// Writes the CMake project for tests that have none.
#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"

namespace kpack {

struct TestSources {
  std::string name;  // The program's path below tests/.
  Strings sources;   // Whole paths.
  Strings kernels;   // By name.
};

struct Project {
  std::vector<Kernel> kernels;  // One for each name.
  std::vector<TestSources> tests;
  std::string backend;    // For the tests' own .cu files: cuda, rocm or cpu.
  Strings architectures;  // For those, and for a kernel that names none.
};

// Programs are built into tests/ of the build folder, and each kernel's device code into kernels/.
std::string cmake_project_for(const Project& project);

// Each source with a main() or with test cases is a program, and the others are linked into all.
std::vector<TestSources> find_loose_tests(const std::string& path);
bool is_compilable(const std::string& path);

}  // namespace kpack
