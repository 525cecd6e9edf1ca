#pragma once

#include <set>
#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A folder that belongs to one run, and goes when it ends. If the run is killed, a later one
// sweeps it away: a lock beside the folder tells the living from the dead.
class RunFolder {
 public:
  RunFolder(const Cache& cache, const std::string& boot_id);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Says which library tree the run uses, for machines that cannot see its lease.
  void note_tree(const std::string& name) const;
  // Leaves it for the user to remove.
  void keep();

 private:
  std::string path_;
  bool kept_ = false;
  FileLock lock_;
};

// It starts with a mark of the boot.
std::string new_run_name(const std::string& boot_id);
// Some shared file systems keep locks within each machine, where another machine's live run looks
// dead. So a run that is not of this boot counts as living until its file is a week old.
bool may_run_elsewhere(std::string_view name, const FileStatus& status, const std::string& boot_id);

// Removes the folders of runs that were killed.
void sweep_runs(const Cache& cache, const std::string& boot_id, std::string_view but = {});
// The names of the library trees that such runs, or kept ones, have noted.
std::set<std::string> trees_used_without_lease(const Cache& cache, const std::string& boot_id);
// Whether --keep has left this folder of runs/.
bool is_kept_run(const std::string& folder);

}  // namespace kpack
