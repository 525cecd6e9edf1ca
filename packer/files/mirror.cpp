#include "files/mirror.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"

namespace kpack {

void Mirror::add(const std::string& path) {
  if (access(path.c_str(), R_OK) == 0 && !is_driver_library(name_of(path)))
    add_real(files_.add_system_way(path, {Reason::tool}));
}

void Mirror::add_matches(const std::string& folder, const Strings& patterns) {
  for (const auto& pattern : patterns) {
    for (const auto& path : paths_matching(folder, pattern)) add(path);
  }
}

void Mirror::add_real(const std::string& path) {
  if (is_folder(path)) {
    for (const auto& name : folders_seen_.insert(path).second ? try_list_folder(path) : Strings{}) {
      const std::string child = join_path(path, name);
      read_link(child) ? add(child) : add_real(child);
    }
    return;
  }
  const BundlePath entry(layout::system + path);
  if (!is_file(path) || files_.find(entry) != nullptr || access(path.c_str(), R_OK) != 0) return;
  FileInfo info = has_library_name(path) || access(path.c_str(), X_OK) == 0
                      ? examine_file(path, false, elf_files_)
                      : FileInfo{};
  if (info.kind == EntryKind::library && libraries_ == Libraries::for_linking) {
    // The linker looks for a library's own needs by their SONAMEs.
    const std::string by_soname = join_path(parent_of(path), info.elf->soname);
    files_.compiler_libraries.push_back(try_real_path(by_soname) == path ? by_soname : path);
    return;
  }
  files_.add_file(entry, path, info.kind, {Reason::tool});
  if (info.elf == nullptr) return;
  info.folder = parent_of(path);
  info.is_bystander = info.is_spare = true;
  files_.info[entry] = std::move(info);
}

}  // namespace kpack
