#include "libraries/search.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/files.hpp"
#include "base/path.hpp"
#include "elf/ld_cache.hpp"
#include "elf/library_search.hpp"

namespace kpack {
namespace {

// $NAME or ${NAME}. "$ORIGINAL" holds no token.
std::string put_token(std::string text, const std::string& name, const std::string& value) {
  text = replace_all(std::move(text), "${" + name + "}", value);
  const std::string token = "$" + name;
  for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at)) {
    const char next = text[at + token.size()];
    const bool whole = std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '_';
    if (whole) text.replace(at, token.size(), value);
    at += whole ? value.size() : token.size();
  }
  return text;
}

// A relative path starts at the current folder. That is the program's own when it runs as a suite,
// and ours for whoever typed LD_LIBRARY_PATH=build/lib.
void expand(const std::string& text, const Loaded& owner, Strings& paths) {
  const char* lib = contains(text, "LIB") && is_folder("/usr/lib/x86_64-linux-gnu")
                        ? "lib/x86_64-linux-gnu"
                        : "lib64";
  const std::string path = put_token(put_token(put_token(text, "LIB", lib), "PLATFORM", "x86_64"),
                                     "ORIGIN", owner.origin);
  if (path.starts_with('/')) return paths.push_back(path);
  paths.push_back(join_path(owner.program().origin, path));
  paths.push_back(absolute_path(path));
}

void expand_list(const std::string& list, std::string_view separators, const Loaded& owner,
                 Strings& folders) {
  if (list.empty()) return;
  for (const auto& folder : split(list, separators)) expand(folder, owner, folders);
}

}  // namespace

LibrarySearch::LibrarySearch(Strings folders, std::string library_path)
    : folders_(std::move(folders)),
      library_path_(std::move(library_path)),
      cache_(read_ld_cache()) {}

Strings LibrarySearch::rpath_folders(const Loaded& requester) {
  Strings folders;
  // RPATH is inherited from each object on the way up, unless the requester has a RUNPATH.
  for (const Loaded* at = &requester; at != nullptr && !requester.elf->runpath; at = at->parent) {
    expand_list(at->elf->rpath.value_or(""), ":", *at, folders);
  }
  return folders;
}

Strings LibrarySearch::own_folders(const Loaded& requester) const {
  Strings folders = rpath_folders(requester);
  folders.insert(folders.end(), folders_.begin(), folders_.end());
  expand_list(library_path_, ":;", requester.program(), folders);
  expand_list(requester.elf->runpath.value_or(""), ":", requester, folders);
  return folders;
}

// The glibc-hwcaps folders are passed over: a build for this processor may not run on the target's.
Strings LibrarySearch::candidates(const std::string& name, const Loaded& requester) const {
  Strings paths;
  if (contains(name, "/")) {
    expand(name, requester, paths);
    return paths;
  }
  for (const auto& folder : own_folders(requester)) paths.push_back(join_path(folder, name));

  // A glibc that is not the system's knows neither the system's cache nor its folders first.
  const std::string& loader = requester.program().elf->interpreter;
  const std::string loader_folder = parent_of(try_real_path(loader).value_or(loader));
  if (loader != standard_loader) paths.push_back(join_path(loader_folder, name));

  const Strings& system = system_library_folders();
  const std::string cached(LdCache(cache_).find(name));
  const bool in_system = std::any_of(system.begin(), system.end(), [&](const std::string& folder) {
    return is_within(cached, folder);
  });
  const bool skips_system = requester.elf->skips_system_folders;
  if (!cached.empty() && !(skips_system && in_system)) paths.push_back(cached);
  if (skips_system) return paths;
  paths.push_back(join_path(loader_folder, name));
  for (const auto& folder : system) paths.push_back(join_path(folder, name));
  return paths;
}

std::optional<std::string> LibrarySearch::find(const std::string& name, const Loaded& requester) {
  for (const auto& path : candidates(name, requester)) {
    const auto [known, is_new] = loadable_.emplace(path, false);
    if (is_new) known->second = is_loadable_here(path);
    if (known->second) return path;
  }
  return std::nullopt;
}

Strings LibrarySearch::places_searched(const std::string& name, const Loaded& requester) const {
  Strings places;
  for (const auto& path : candidates(name, requester)) {
    const std::string folder = normal_path(parent_of(path));
    if (std::find(places.begin(), places.end(), folder) == places.end()) places.push_back(folder);
  }
  if (!contains(name, "/")) places.emplace_back(ld_cache_path);
  return places;
}

}  // namespace kpack
