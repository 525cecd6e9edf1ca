// What the way in which a library was installed tells of it.
#pragma once

#include <string>
#include <string_view>

namespace kpack {

struct InstalledLibrary {
  // From its file's name or, since a wheel can hold no links, from its wheel. It may be "".
  std::string version;
  std::string wheel;  // The .dist-info folder that lists it, if any.
};

InstalledLibrary examine_installed(const std::string& path);

// "13.1", for 13.1.0.3.
std::string major_and_minor(std::string_view version);

}  // namespace kpack
