#include "host/installed_library.hpp"

#include "base/files.hpp"
#include "base/path.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

// Returns the toolkit that a .dist-info folder belongs to, or null.
const Toolkit* toolkit_of_wheel(const std::string& wheel) {
  for (const Vendor& vendor : vendors()) {
    if (matches_any(vendor.toolkit.wheels, name_of(wheel))) return &vendor.toolkit;
  }
  return nullptr;
}

// A library lies at most three folders deep, in site-packages/PACKAGE/NAME/lib.
std::string find_wheel(const std::string& library) {
  const std::string listed = "/" + name_of(library) + ",";
  std::string folder = parent_of(library);
  for (int up = 0; up < 3 && folder.size() > 1; ++up) {
    folder = parent_of(folder);
    for (const char* pattern : {"*.dist-info", "dist-info/*.dist-info"}) {
      for (const auto& wheel : paths_matching(folder, pattern)) {
        if (toolkit_of_wheel(wheel) != nullptr &&
            contains(try_read_file(wheel + "/RECORD").value_or(""), listed)) {
          return wheel;
        }
      }
    }
  }
  return {};
}

}  // namespace

InstalledLibrary examine_installed(const std::string& path) {
  const std::string real = try_real_path(path).value_or(path);
  const std::string name = name_of(real);
  const auto suffix = name.find(".so.");
  InstalledLibrary library{suffix != std::string::npos ? name.substr(suffix + 4) : "",
                           find_wheel(real)};
  const Toolkit* toolkit = toolkit_of_wheel(library.wheel);
  if (toolkit != nullptr && toolkit->wheel_has_library_version) {
    const std::string wheel = name_of(library.wheel);
    const std::size_t start = wheel.find('-') + 1;
    library.version = wheel.substr(start, wheel.rfind(".dist-info") - start);
  }
  return library;
}

Strings sibling_wheel_folders(const std::string& folder) {
  const std::string package = parent_of(parent_of(folder));
  for (const Vendor& vendor : vendors()) {
    const std::string& name = vendor.toolkit.wheel_package;
    if (!name.empty() && name == name_of(package)) return paths_matching(package, "*/lib");
  }
  return {};
}

std::string major_and_minor(std::string_view version) {
  return std::string(version.substr(0, version.find('.', version.find('.') + 1)));
}

}  // namespace kpack
