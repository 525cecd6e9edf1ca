#include "host/find_library.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "elf/ld_cache.hpp"
#include "elf/library_search.hpp"
#include "gpu/vendor.hpp"
#include "host/installed_library.hpp"

namespace kpack {
namespace {

Strings paths_by_loader(const std::string& name, const Host& host, const std::string& known_path) {
  Strings paths;
  for (const auto& folder : host.library_path) paths.push_back(join_path(folder, name));
  paths.push_back(known_path);
  paths.emplace_back(LdCache(host.ld_cache).find(name));
  for (const auto& folder : host.library_folders) paths.push_back(join_path(folder, name));
  return paths;
}

// An ordered list of the folders in which to look for toolkit libraries.
class ToolkitFolders {
 public:
  // Of several matches, the folder with the highest version comes first.
  void add(const std::string& top, const std::string& pattern) {
    Strings found = paths_matching(top, pattern);
    std::sort(found.rbegin(), found.rend(), is_older_version);
    for (auto& folder : found) {
      if (!contains(all_, folder)) all_.push_back(std::move(folder));
    }
  }
  void add_toolkit(const Toolkit& toolkit, const std::string& top,
                   const std::string& pattern = ".") {
    for (const auto& below : toolkit.library_folders) add(top, join_path(pattern, below));
  }
  void add_packages(const std::string& top, const std::string& pattern) {
    for (const Vendor& vendor : vendors()) {
      for (const auto& below : vendor.toolkit.wheel_folders) add(top, join_path(pattern, below));
    }
  }
  void add_python(const std::string& prefix) { add_packages(prefix, "lib*/python3*/*-packages"); }
  [[nodiscard]] const Strings& all() const { return all_; }

 private:
  Strings all_;
};

Strings named_folders(const Environment& environment) {
  ToolkitFolders folders;
  for (const Vendor& vendor : vendors()) {
    for (const auto& name : vendor.toolkit.variables) {
      if (const auto prefix = environment.get(name))
        folders.add_toolkit(vendor.toolkit, absolute_path(*prefix));
    }
  }
  return folders.all();
}

Strings usual_folders(const Environment& environment) {
  ToolkitFolders folders;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto prefix = environment.get(name);
    if (!prefix) continue;
    folders.add_python(absolute_path(*prefix));
    folders.add(absolute_path(*prefix), "lib");
  }
  for (const Vendor& vendor : vendors()) {
    for (const auto& prefix : vendor.toolkit.usual_prefixes)
      folders.add_toolkit(vendor.toolkit, "/", prefix);
  }
  for (const auto& folder : split(environment.get("PYTHONPATH").value_or(""), ":")) {
    if (folder.starts_with('/')) folders.add_packages(folder, ".");
  }
  if (const auto home = environment.get("HOME")) folders.add_python(join_path(*home, ".local"));
  for (const auto& folder : split(environment.get("PATH").value_or(""), ":")) {
    if (!folder.starts_with('/')) continue;
    const std::string prefix = parent_of(normal_path(folder));
    folders.add_python(prefix);
    for (const Vendor& vendor : vendors()) {
      const Toolkit& toolkit = vendor.toolkit;
      if (!toolkit.compiler.empty() && is_file(join_path(folder, toolkit.compiler)))
        folders.add_toolkit(toolkit, prefix);
    }
  }
  for (const char* prefix : {"/usr/local", "/usr"}) folders.add_python(prefix);
  return folders.all();
}

// A toolkit's libraries open one another by name, so their folders must be searched too.
void add_toolkit_folders(const std::string& library, Host& host) {
  const std::string folder = parent_of(library);
  Strings folders = sibling_wheel_folders(folder);
  folders.insert(folders.begin(), folder);
  for (auto& each : folders) {
    if (contains(host.toolkit_folders, each) || contains(host.library_folders, each)) continue;
    host.toolkit_folders.push_back(std::move(each));
  }
}

}  // namespace

std::optional<std::string> find_host_library(const std::string& name, const Host& host,
                                             const std::string& known_path) {
  for (const auto& path : paths_by_loader(name, host, known_path)) {
    if (is_loadable(path)) return path;
  }
  return std::nullopt;
}

void find_toolkit(const std::vector<HostNeed>& needs, const Environment& environment, Host& host) {
  const auto is_toolkit = [](const HostNeed& need) { return need.kind == HostNeed::Kind::toolkit; };
  if (std::none_of(needs.begin(), needs.end(), is_toolkit)) return;
  const Strings named = named_folders(environment);
  const Strings usual = usual_folders(environment);
  for (const HostNeed& need : needs) {
    if (!is_toolkit(need)) continue;
    Strings paths;
    for (const auto& folder : named) paths.push_back(join_path(folder, need.name));
    for (auto& path : paths_by_loader(need.name, host, "")) paths.push_back(std::move(path));
    for (const auto& folder : usual) paths.push_back(join_path(folder, need.name));
    for (const auto& path : paths) {
      if (contains(path, "/stubs/") || !is_loadable(path)) continue;
      const std::string version = major_and_minor(examine_installed(path).version);
      if (contains(version, ".") && is_older_version(version, need.oldest_version)) {
        host.too_old.try_emplace(need.name, HostLibrary{path, version});
        continue;
      }
      host.toolkit[need.name] = {path, version};
      add_toolkit_folders(path, host);
      break;
    }
  }
}

}  // namespace kpack
