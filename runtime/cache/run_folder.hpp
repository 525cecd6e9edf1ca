#pragma once

#include <set>
#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A folder that belongs to one run, and is removed when the run ends. If the run is killed, a later
// run removes the folder. A lock file beside the folder shows whether its run is still alive.
class RunFolder {
 public:
  RunFolder(const Cache& cache, const std::string& boot_id);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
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

// Returns a unique name for a run's folder, which starts with a digest of `boot_id`.
std::string new_run_name(const std::string& boot_id);
// Returns whether the run called `name`, whose file has `status`, may be alive on another machine.
// Some shared file systems keep locks local to each machine, so such a run looks dead. A run from a
// boot other than `boot_id` therefore counts as alive until its file is a week old.
bool may_run_elsewhere(std::string_view name, const FileStatus& status, const std::string& boot_id);

// Removes from `cache` the folders of runs that were killed, except the folder `but`.
void sweep_runs(const Cache& cache, const std::string& boot_id, std::string_view but = {});
// Returns the names of the library trees used by kept runs and by runs that may be alive elsewhere.
std::set<std::string> trees_used_without_lease(const Cache& cache, const std::string& boot_id);
// Returns whether `folder`, which is in the cache's runs folder, was left by --keep.
bool is_kept_run(const std::string& folder);

}  // namespace kpack
