// Recognises the libraries of GPU toolkits and drivers, and of the site where a bundle runs, by
// their names and by where they are installed. A `name` is a file name or a SONAME.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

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

// What a library's installed location tells about the library.
struct InstalledLibrary {
  // The version in the real file's name, or the version of the library's wheel, since a wheel
  // contains no links and so no fully numbered name. Empty if it is unknown.
  std::string version;
  std::string wheel;  // The .dist-info folder that lists the library, if any.
};

InstalledLibrary examine_installed(const std::string& path);

// pip gives each library of some toolkits a folder of its own. If `folder` is such a folder, this
// returns all of them.
Strings sibling_wheel_folders(const std::string& folder);

// Returns "13.1" for 13.1.0.3.
std::string major_and_minor(std::string_view version);

}  // namespace kpack
