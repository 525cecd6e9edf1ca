#include "host/installed_library.hpp"

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

// The library lies at most at site-packages/nvidia/NAME/lib.
std::string find_wheel(const std::string& library) {
  const std::string listed = "/" + name_of(library) + ",";
  std::string folder = parent_of(library);
  for (int up = 0; up < 3 && folder.size() > 1; ++up) {
    folder = parent_of(folder);
    for (const char* pattern : {"*.dist-info", "dist-info/*.dist-info"}) {
      for (const auto& wheel : paths_matching(folder, pattern)) {
        if (matches_any({"nvidia*", "*rocm*", "tensorrt*", "cutensor*"}, name_of(wheel)) &&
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
  // ROCm's wheels have the version of the whole release, which is not the library's.
  if (!library.wheel.empty() && !contains(name_of(library.wheel), "rocm")) {
    const std::string wheel = name_of(library.wheel);
    const std::size_t start = wheel.find('-') + 1;
    library.version = wheel.substr(start, wheel.rfind(".dist-info") - start);
  }
  return library;
}

std::string major_and_minor(std::string_view version) {
  return std::string(version.substr(0, version.find('.', version.find('.') + 1)));
}

}  // namespace kpack
