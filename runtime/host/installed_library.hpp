// What a library's installed location tells about the library.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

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
