#include "cache/run_folder.hpp"

#include <unistd.h>

#include <ctime>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace kpack {
namespace {

constexpr std::string_view lock_suffix = ".lock";
constexpr time_t week = time_t{7} * 24 * 3600;

std::string boot_prefix(const std::string& boot_id) {
  return digest_of(boot_id).hex().substr(0, 8) + "-";
}

// What could not be removed keeps its lock file, and so is tried again.
void remove_run(const std::string& folder) {
  remove_tree(folder);
  if (!link_status_of(folder)) unlink((folder + std::string(lock_suffix)).c_str());
}

// Some shared file systems keep locks within each machine, where another machine's live run looks
// dead. So a run that is not of this boot must be old as well.
void sweep(const Cache& cache, const std::string& prefix, const std::string& own) {
  for (const auto& name : list_folder(cache.runs())) {
    if (!name.ends_with(lock_suffix) || name.starts_with(own)) continue;
    const std::string path = join_path(cache.runs(), name);
    if (!name.starts_with(prefix)) {
      const auto status = link_status_of(path);
      if (!status || std::time(nullptr) - status->st_mtime < week) continue;
    }
    if (const auto lock = FileLock::try_exclusive(path)) {
      remove_run(path.substr(0, path.size() - lock_suffix.size()));
    }
  }
}

}  // namespace

RunFolder::RunFolder(const Cache& cache, const std::string& boot_id)
    : path_(join_path(cache.runs(), boot_prefix(boot_id) + unique_name())),
      lock_(FileLock::exclusive(path_ + std::string(lock_suffix))) {
  sweep(cache, boot_prefix(boot_id), name_of(path_));
  make_folder(path_, S_IRWXU);
}

RunFolder::~RunFolder() {
  if (!kept_) remove_run(path_);
}

// A sweep looks only at folders that have a lock file.
void RunFolder::keep() {
  kept_ = true;
  unlink((path_ + std::string(lock_suffix)).c_str());
}

}  // namespace kpack
