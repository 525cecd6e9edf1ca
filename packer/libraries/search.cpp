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

}  // namespace

LibrarySearch::LibrarySearch(Strings folders, const ElfFiles& files)
    : cpu_(files.cpu()),
      sysroot_(files.sysroot()),
      system_(system_library_folders(cpu_)),
      folders_(std::move(folders)),
      cache_(read_ld_cache(sysroot_.locate(ld_cache_path))) {}

// A relative path starts at the current folder. That is the program's own when it runs as a suite,
// and ours for whoever typed LD_LIBRARY_PATH=build/lib.
void LibrarySearch::expand(const std::string& text, const Loaded& owner, Strings& paths) const {
  const std::string debians = join_path("lib", cpu_.triplet);
  const std::string lib =
      contains(text, "LIB") && is_folder(sysroot_.locate("/usr/" + debians)) ? debians : "lib64";
  const std::string path = put_token(put_token(put_token(text, "LIB", lib), "PLATFORM", cpu_.uname),
                                     "ORIGIN", owner.origin);
  if (path.starts_with('/'))
    return paths.push_back(text.starts_with('/') ? sysroot_.locate(path) : path);
  paths.push_back(join_path(owner.program().origin, path));
  paths.push_back(absolute_path(path));
}

void LibrarySearch::expand_list(const std::string& list, std::string_view separators,
                                const Loaded& owner, Strings& folders) const {
  if (list.empty()) return;
  for (const auto& folder : split(list, separators)) expand(folder, owner, folders);
}

Strings LibrarySearch::rpath_folders(const Loaded& requester) const {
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
  expand_list(library_path, ":;", requester.program(), folders);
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
  const std::string loader_folder =
      parent_of(try_real_path(sysroot_.locate(loader)).value_or(loader));
  if (loader != cpu_.loader) paths.push_back(join_path(loader_folder, name));

  const std::string cached(LdCache(cache_).find(name, cpu_));
  const bool in_system =
      std::any_of(system_.begin(), system_.end(),
                  [&](const std::string& folder) { return is_within(cached, folder); });
  const bool skips_system = requester.elf->skips_system_folders;
  if (!cached.empty() && !(skips_system && in_system)) paths.push_back(sysroot_.folder() + cached);
  if (skips_system) return paths;
  paths.push_back(join_path(loader_folder, name));
  for (const auto& folder : system_) paths.push_back(join_path(sysroot_.folder() + folder, name));
  return paths;
}

std::optional<std::string> LibrarySearch::find(const std::string& name, const Loaded& requester) {
  for (const auto& candidate : candidates(name, requester)) {
    const std::string path = sysroot_.resolve(candidate);
    const auto [known, is_new] = loadable_.emplace(path, false);
    if (is_new) known->second = is_loadable(path, cpu_) && !sysroot_.shuts_out(path);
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
  if (!contains(name, "/")) places.push_back(sysroot_.folder() + ld_cache_path);
  return places;
}

}  // namespace kpack
