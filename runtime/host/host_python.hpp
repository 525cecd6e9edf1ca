// The target's own Python, for a bundle that was packed with --python host or --host-module.
#pragma once

#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "base/environment.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

struct HostPython {
  std::string path;
  std::string version;
  bool has_pytest = false;
  std::optional<Diagnostic> obstacle;
  std::optional<Diagnostic> lack;  // Of modules that the tests import.
};

// It starts that Python once, and imports none of its packages.
HostPython examine_python(const PythonFacts& facts, const Environment& environment);

}  // namespace kpack
