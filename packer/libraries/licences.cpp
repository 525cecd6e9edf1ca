#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "libraries/libraries.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

constexpr off_t largest_text = 4'000'000;

void add_matches(const std::string& folder, const Strings& patterns, Strings& paths) {
  for (const auto& pattern : patterns) {
    for (auto& path : paths_matching(folder, pattern)) paths.push_back(std::move(path));
  }
}

// Debian's policy names a package for its library: libz3.so.4 is in libz3-4, and libgcc_s.so.1 in
// libgcc-s1.
std::string debian_package(const std::string& soname) {
  const std::string stem = replace_all(lower_case(library_stem(soname)), "_", "-");
  const std::string version = soname.substr(std::min(stem.size() + 4, soname.size()));
  if (stem == "libz") return "zlib1g";
  const bool ends_in_digit = std::isdigit(static_cast<unsigned char>(stem.back())) != 0;
  return stem + (ends_in_digit && !version.empty() ? "-" : "") + version;
}

// A toolkit may have a prefix for each CPU below its installation, and its licence at the top.
std::string installation_of(const std::string& prefix) {
  const std::string above = parent_of(prefix);
  const bool is_for_a_cpu = std::ranges::any_of(vendor_packings(), [&](const auto& vendor) {
    return !vendor.cpu_prefixes.empty() && vendor.cpu_prefixes == name_of(above);
  });
  return is_for_a_cpu ? parent_of(above) : prefix;
}

// Returns the paths at which a wheel, a Debian package or a prefix has the licence of `library`.
Strings texts_for(const ElfFile& library, const Sysroot& sysroot) {
  const Strings names{"LICEN[CS]E*", "Licen[cs]e*", "EULA*", "COPYING*"};
  const ToolkitLibrary* known = toolkit_library(library.soname);
  Strings paths;
  const std::string wheel = known != nullptr ? examine_installed(library.path).wheel : "";
  if (!wheel.empty()) {
    add_matches(wheel, names, paths);
    add_matches(wheel, {"licenses/*"}, paths);
    return paths;
  }
  std::string folder = parent_of(library.path);
  if (name_of(folder).ends_with("-linux-gnu")) folder = parent_of(folder);
  const std::string top = sysroot.holds(folder) ? sysroot.folder() : "";
  if (!is_within(folder, top + "/usr/lib")) add_matches(folder, names, paths);
  if (!matches_any({"lib", "lib64"}, name_of(folder))) return paths;
  std::string prefix = installation_of(parent_of(folder));
  const bool of_cross_compiler = matches_glob("/usr/*-linux-gnu", prefix);
  if (prefix == "/" || prefix == top) prefix = top + "/usr";

  const std::string stem = library_stem(library.soname);
  const std::string package = debian_package(library.soname);
  add_matches(prefix + "/share/doc", {package + "/copyright", package + "t64/copyright"}, paths);
  if (of_cross_compiler) add_matches("/usr/share/doc", {package + "-*-cross/copyright"}, paths);
  for (const auto& name :
       {stem, stem.substr(3), known != nullptr ? std::string(known->component) : stem}) {
    add_matches(sformat("{}/share/doc/{}", prefix, name), names, paths);
    add_matches(sformat("{}/share/licenses/{}", prefix, name), {"*"}, paths);
  }
  if (prefix != top + "/usr" && prefix != top + "/usr/local") add_matches(prefix, names, paths);
  return paths;
}

}  // namespace

void add_licences(const ElfFiles& elf_files, FileSet& files) {
  std::map<std::string, std::string> owners;  // From each licence file to its library's entry.
  for (const Item* item : files.all()) {
    const std::string& path = item->entry.path;
    if (item->entry.kind != EntryKind::library || !is_within(path, layout::system) ||
        item->entry.reason == Reason::locale) {
      continue;
    }
    const ElfFile& library = elf_files.read(item->source.path);
    if (!library.soname.starts_with("lib")) continue;
    for (const auto& found : texts_for(library, elf_files.sysroot())) {
      const std::string text = elf_files.sysroot().resolve(found);
      const auto status = status_of(text);
      if (is_file(text) && status->st_size <= largest_text && access(text.c_str(), R_OK) == 0) {
        owners.emplace(real_path(text), path);
      }
    }
  }
  for (const auto& [text, owner] : owners) {
    files.add_file(BundlePath(layout::licences + text), text, EntryKind::data,
                   {Reason::licence, owner});
  }
}

}  // namespace kpack
