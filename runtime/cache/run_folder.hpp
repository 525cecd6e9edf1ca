// The folders that last for one run, and how a later run removes those of runs that were killed.
#pragma once

#include <sys/types.h>

#include <functional>
#include <set>
#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A folder that belongs to one run, and is removed when the run ends. If the run is killed, a later
// run removes the folder. A lock file beside the folder shows whether its run is still alive.
class RunFolder {
 public:
  // `fill` may move an existing folder to the path that it is given, and returns whether it did.
  RunFolder(const Cache& cache, const std::string& boot_id,
            const std::function<bool(const std::string&)>& fill = {});
  ~RunFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Records that the run uses the library tree `name`, for machines that cannot see the tree's
  // lease.
  void note_tree(const std::string& name) const;
  // Leaves the folder for the user to remove.
  void keep();

 private:
  std::string path_;
  bool kept_ = false;
  FileLock lock_;
};

// Removes from `cache` the folders of runs that were killed, except the folder `but`.
void sweep_runs(const Cache& cache, const std::string& boot_id, std::string_view but = {});
// Returns the names of the library trees used by kept runs and by runs that may be alive elsewhere.
std::set<std::string> trees_used_without_lease(const Cache& cache, const std::string& boot_id);
// Returns whether `folder`, which is in the cache's runs folder, was left by --keep.
bool is_kept_run(const std::string& folder);

// A private cache for a single run, which is removed when the run ends and works without locks. If
// the run is killed, a waiting child process (the janitor) removes the folder. If the janitor is
// killed too, the next OneRunCache in the same parent folder removes it.
class OneRunCache {
 public:
  OneRunCache(const std::string& parent, const std::string& boot_id);
  ~OneRunCache();

  // Removes the caches in the folder `parent` whose runs were killed.
  static void sweep(const std::string& parent, const std::string& boot_id);

  [[nodiscard]] Cache open() const;
  // Leaves the cache for the user to remove, and returns its path.
  std::string keep();

 private:
  bool claim(const std::string& path);
  void start_janitor();
  void dismiss_janitor();

  std::string path_;
  FileLock lock_;
  pid_t janitor_ = 0;
  Fd to_janitor_;
  bool kept_ = false;
};

}  // namespace kpack
