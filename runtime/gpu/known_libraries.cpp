#include "gpu/known_libraries.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/files.hpp"
#include "base/path.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

bool is_named_by(std::string_view patterns, const std::string& name) {
  return matches_any(words(patterns), name.substr(0, name.find(".so")));
}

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

const ToolkitLibrary* toolkit_library(const std::string& name) {
  for (const Vendor& vendor : vendors()) {
    for (const ToolkitLibrary& library : vendor.toolkit.libraries) {
      if (is_named_by(library.patterns, name)) return &library;
    }
  }
  return nullptr;
}

bool is_driver_library(const std::string& name) {
  return std::ranges::any_of(
      vendors(), [&](const Vendor& vendor) { return matches_any(vendor.driver.libraries, name); });
}

std::string_view site_family(const std::string& name) {
  using Row = std::pair<std::string_view, std::string_view>;
  constexpr std::array families{
      Row{"MPI", "libmpi libmpi_* libmpich libmpichcxx libmpichfort libmpicxx libmpifort"},
      Row{"PMIx", "libpmix libpmi libpmi2"},
      Row{"UCX", "libucp libucs libuct libucm"},
      Row{"libfabric", "libfabric"},
      Row{"libibverbs", "libibverbs librdmacm libmlx5 libefa"},  // These share a private ABI.
      Row{"OpenCL", "libOpenCL"},
  };
  for (const auto& [family, patterns] : families) {
    if (is_named_by(patterns, name)) return family;
  }
  return {};
}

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
