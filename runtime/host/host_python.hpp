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
  std::string runner;       // The module that runs the Python suites. The bundle has a spare copy.
  bool has_runner = false;  // The host has its own copy of `runner`.
  std::optional<Diagnostic> obstacle;  // Why this Python cannot be used.
  std::optional<Diagnostic> lack;      // Names the missing modules that the tests import.
};

// Starts the host's Python at most once, and imports none of its packages.
HostPython examine_python(const Manifest& manifest, const Environment& environment);

}  // namespace kpack
