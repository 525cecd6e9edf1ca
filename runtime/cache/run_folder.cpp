#include "cache/run_folder.hpp"

#include <unistd.h>

#include <ctime>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace kpack {
namespace {

const std::string lock_suffix = ".lock";
constexpr const char* note_of_kept_run = ".libraries";
constexpr std::size_t boot_digits = 8;
constexpr time_t week = time_t{7} * 24 * 3600;

std::string boot_prefix(const std::string& boot_id) {
  return digest_of(boot_id).hex().substr(0, boot_digits) + "-";
}

// Removes the run's `folder` and then its lock file. If the folder cannot be removed, the lock file
// stays, so that a later sweep tries again.
void remove_run(const std::string& folder) {
  remove_tree(folder);
  if (!link_status_of(folder)) unlink((folder + lock_suffix).c_str());
}

bool is_lock_of_run_elsewhere(const std::string& path, const std::string& boot_id) {
  const auto status = link_status_of(path);
  return status && may_run_elsewhere(name_of(path), *status, boot_id);
}

}  // namespace

std::string new_run_name(const std::string& boot_id) {
  return boot_prefix(boot_id) + unique_name();
}

bool may_run_elsewhere(std::string_view name, const FileStatus& status,
                       const std::string& boot_id) {
  return !name.starts_with(boot_prefix(boot_id)) && std::time(nullptr) - status.st_mtime < week;
}

void sweep_runs(const Cache& cache, const std::string& boot_id, std::string_view but) {
  for (const auto& name : list_folder(cache.runs())) {
    if (!name.ends_with(lock_suffix) || !is_named_by_digest(name, boot_digits)) continue;
    const std::string path = join_path(cache.runs(), name);
    const std::string folder = path.substr(0, path.size() - lock_suffix.size());
    if (folder == but || is_lock_of_run_elsewhere(path, boot_id)) continue;
    if (const auto lock = FileLock::try_exclusive(path)) remove_run(folder);
  }
}

std::set<std::string> trees_used_without_lease(const Cache& cache, const std::string& boot_id) {
  std::set<std::string> names;
  for (const auto& path : paths_matching(cache.runs(), "*" + lock_suffix)) {
    if (is_lock_of_run_elsewhere(path, boot_id)) names.insert(try_read_file(path).value_or(""));
  }
  for (const auto& path : paths_matching(cache.runs(), join_path("*", note_of_kept_run)))
    names.insert(try_read_file(path).value_or(""));
  return names;
}

bool is_kept_run(const std::string& folder) {
  return !link_status_of(folder + lock_suffix) && is_folder(folder);
}

RunFolder::RunFolder(const Cache& cache, const std::string& boot_id)
    : path_(join_path(cache.runs(), new_run_name(boot_id))),
      lock_(cache.lock(path_ + lock_suffix, FileLock::Mode::exclusive)) {
  sweep_runs(cache, boot_id, path_);
  make_folder(path_, S_IRWXU);
}

RunFolder::~RunFolder() {
  if (!kept_) remove_run(path_);
}

// The lock file is opened again, because only closing a file sends its content to an NFS server.
void RunFolder::note_tree(const std::string& name) const {
  if (!lock_.file()) return;
  Fd file = Fd::open(lock_.file().name(), O_WRONLY);
  file.write(name);
  file.close();
}

// A sweep looks only at folders that have a lock file, so moving the lock file keeps the folder.
void RunFolder::keep() {
  kept_ = true;
  if (lock_.file()) rename_file(path_ + lock_suffix, join_path(path_, note_of_kept_run));
}

}  // namespace kpack
