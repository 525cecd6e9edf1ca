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
  // Other users can create files beside the path, so it must not be a symbolic link.
  bool in_shared_folder = false;
  bool chosen_by_user = false;
  bool is_for_one_run = false;  // If set, `path` is the folder in which to make a OneRunCache.
};

// Return the places to try for a lasting cache and for a OneRunCache, in order of preference.
std::vector<Place> cache_places(const Environment& environment);
std::vector<Place> one_run_places(const Environment& environment);

// The folders of a cache. A change to their layout needs a new top folder, so that old and new
// bundles can share a place.
struct Cache {
  std::string path;
  bool is_shared = true;  // Whether other runs may use the cache. A private cache needs no locks.

  [[nodiscard]] FileLock lock(const std::string& file, FileLock::Mode mode) const;
  [[nodiscard]] std::string objects() const { return join_path(path, "objects"); }
  [[nodiscard]] std::string trees() const { return join_path(path, "trees"); }
  [[nodiscard]] std::string runs() const { return join_path(path, "runs"); }
  [[nodiscard]] std::string histories() const { return join_path(path, "histories"); }
  // Has a folder for each library tree, which goes when the tree does: see compile_cache.hpp.
  [[nodiscard]] std::string compiled() const { return join_path(path, "compiled"); }
};

// Creates the cache's folders in `place`, and returns the cache. Throws if another user could
// change the place, or programs cannot run from it.
Cache open_cache(const Place& place);
bool has_cache(const Place& place);
// Throws if another user could change the contents of the folder `path`, or if `path` is a symbolic
// link and `may_be_link` is false.
void check_private(const std::string& path, bool may_be_link);
// Returns whether `name` starts with exactly `digits` hex digits. Only such files in the cache's
// folders belong to kpack.
bool is_named_by_digest(std::string_view name, std::size_t digits = 32);

}  // namespace kpack
