#include "model/vendor_packing.hpp"

#include <algorithm>

#include "gpu/known_libraries.hpp"
#include "gpu/vendor_list.hpp"

namespace kpack {

const std::vector<VendorPacking>& vendor_packings() {
  static const std::vector<VendorPacking> rows = [] {
    std::vector<VendorPacking> all(packing_rows.size());
    std::ranges::transform(packing_rows, all.begin(), [](auto make_row) { return make_row(); });
    return all;
  }();
  return rows;
}

const Strings& backend_names() {
  static const Strings names = [] {
    Strings all;
    for (const VendorPacking& vendor : vendor_packings()) all.push_back(vendor.backend.name);
    all.emplace_back(cpu_backend);
    return all;
  }();
  return names;
}

// Among mixed sources the later vendor wins, since its compiler also takes the first vendor's.
std::string backend_for(const Strings& sources) {
  std::string name = cpu_backend;
  for (const VendorPacking& vendor : vendor_packings()) {
    const auto has_suffix = [&](const auto& path) {
      return path.ends_with(vendor.backend.source_suffix);
    };
    if (std::ranges::any_of(sources, has_suffix)) name = vendor.backend.name;
  }
  return name;
}

bool is_gpu_source(const std::string& path) {
  return backend_for({path}) != cpu_backend;
}

bool has_device_code_name(const std::string& name) {
  return name.ends_with(".spv") || std::ranges::any_of(vendor_packings(), [&](const auto& vendor) {
           return matches_any(vendor.readers.file_names, name);
         });
}

bool is_gpu_machine(std::uint16_t machine) {
  return std::ranges::any_of(
      vendor_packings(), [&](const auto& vendor) { return vendor.readers.elf_machine == machine; });
}

bool is_vendor_tool(const std::string& name) {
  return std::ranges::any_of(vendor_packings(),
                             [&](const auto& vendor) { return matches_any(vendor.tools, name); });
}

bool is_toolkit_folder(const std::string& folder) {
  return std::ranges::any_of(vendor_packings(), [&](const auto& vendor) {
    return matches_glob(vendor.install_glob, folder);
  });
}

bool is_closed_source_library(const std::string& soname) {
  const ToolkitLibrary* library = toolkit_library(soname);
  return library != nullptr && std::ranges::any_of(vendor_packings(), [&](const auto& vendor) {
           return vendor.is_closed_source && vendor.platform == library->platform;
         });
}

}  // namespace kpack
