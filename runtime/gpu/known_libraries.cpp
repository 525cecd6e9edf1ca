#include "gpu/known_libraries.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

bool is_named_by(std::string_view patterns, const std::string& name) {
  return matches_any(words(patterns), name.substr(0, name.find(".so")));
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

}  // namespace kpack
