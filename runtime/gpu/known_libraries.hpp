// Recognises the libraries of GPU toolkits and drivers, and of the site where a bundle runs.
// Each function takes a file name or a SONAME.
#pragma once

#include <string>
#include <string_view>

namespace kpack {

struct ToolkitLibrary {
  std::string_view component;  // In lower case, as in CuPy's metadata: "cudnn", "cutensor".
  std::string_view platform;
  std::string_view patterns;  // Globs for the names up to ".so", separated by spaces.
  bool needs_gpu = true;      // False for a compiler or a profiler's interface.
};

// Returns null for a library that is in no vendor's toolkit.
const ToolkitLibrary* toolkit_library(const std::string& name);

// A driver's libraries must match the host's kernel module, so they are never packed.
bool is_driver_library(const std::string& name);

// Returns "MPI", "UCX" and so on for a library that is built for a site's network, scheduler or
// drivers, and "" for any other library.
std::string_view site_family(const std::string& name);

}  // namespace kpack
