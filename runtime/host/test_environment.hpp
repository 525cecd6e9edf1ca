#pragma once

#include <string>

#include "base/environment.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

struct TestFolders {
  std::string root;
  std::string kernels;
  std::string output;
};

// The caller's variables, those of --env, and ours.
Environment environment_for_tests(const Manifest& manifest, const TestFolders& folders);

}  // namespace kpack
