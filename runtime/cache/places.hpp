// Where the cache may live.
#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/path.hpp"
#include "cache/lock.hpp"

namespace kpack {

struct Place {
  std::string path;
  bool in_shared_folder = false;  // Others can make names beside it, so it must not be a link.
  bool chosen_by_user = false;
  bool is_for_one_run = false;  // The path is then that of the folder to make a OneRunCache in.
};

// In order of preference.
std::vector<Place> cache_places(const Environment& environment);
std::vector<Place> one_run_places(const Environment& environment);

// The folders of a cache. A change to their layout takes a new top folder, so that old and new
// bundles can share a place.
struct Cache {
  std::string path;
  bool is_shared = true;  // With other runs. If not, it needs no locks.

  [[nodiscard]] FileLock lock(const std::string& file, FileLock::Mode mode) const;
  [[nodiscard]] std::string objects() const { return join_path(path, "objects"); }
  [[nodiscard]] std::string trees() const { return join_path(path, "trees"); }
  [[nodiscard]] std::string runs() const { return join_path(path, "runs"); }
  [[nodiscard]] std::string histories() const { return join_path(path, "histories"); }
};

// Makes the folders. Throws unless the place is ours alone, and programs may run from it.
Cache open_cache(const Place& place);
bool has_cache(const Place& place);
// Throws if another user could change what is in the folder.
void check_private(const std::string& path, bool may_be_link);
// Whether a name in one of the cache's folders starts with a digest. Nothing else there is ours.
bool is_named_by_digest(std::string_view name, std::size_t digits = 32);

}  // namespace kpack
