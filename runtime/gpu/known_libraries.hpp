// The libraries of CUDA and ROCm, and those that belong to the site where a bundle runs.
#pragma once

#include <string>
#include <string_view>

namespace kpack {

struct ToolkitLibrary {
  std::string_view component;  // In lower case, as in CuPy's metadata: "cudnn", "cutensor".
  std::string_view platform;
  std::string_view patterns;  // Of file names, with spaces between.
  bool needs_gpu = true;      // A compiler does not.
};

// By file name or SONAME. Null for any other library.
const ToolkitLibrary* toolkit_library(const std::string& name);

// "MPI", "UCX" and so on, or "". These are built for a site's network, scheduler or drivers.
std::string_view site_family(const std::string& name);

}  // namespace kpack
