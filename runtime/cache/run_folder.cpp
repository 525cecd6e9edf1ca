#include "cache/run_folder.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>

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

// Returns a unique name for a run's folder, which starts with a digest of `boot_id`.
std::string new_run_name(const std::string& boot_id) {
  return boot_prefix(boot_id) + unique_name();
}

// Returns whether the run called `name`, whose file has `status`, may be alive on another machine.
// Some shared file systems keep locks local to each machine, so such a run looks dead. A run from a
// boot other than `boot` therefore counts as alive until its file is a week old.
bool may_run_elsewhere(std::string_view name, const FileStatus& status, const std::string& boot) {
  return !name.starts_with(boot_prefix(boot)) && std::time(nullptr) - status.st_mtime < week;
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

constexpr std::string_view name_prefix = ".kpack-once-";
constexpr std::string_view lock_name = "lock";
constexpr std::string_view kept_name = "kept";

// Waits until `pipe` closes at the run's death, and then removes `path`. The removal is retried,
// because the run's tests take a moment to die and may create files until then.
[[noreturn]] void run_janitor(const std::string& path, int pipe) noexcept {
  setsid();
  close_files_but(pipe);
  char nothing = 0;
  TEMP_FAILURE_RETRY(read(pipe, &nothing, 1));
  for (int tries = 0; tries < 50 && link_status_of(path); ++tries) {
    if (tries > 0) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    remove_tree(path);
  }
  _exit(0);
}

}  // namespace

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

RunFolder::RunFolder(const Cache& cache, const std::string& boot_id,
                     const std::function<bool(const std::string&)>& fill)
    : path_(join_path(cache.runs(), new_run_name(boot_id))),
      lock_(cache.lock(path_ + lock_suffix, FileLock::Mode::exclusive)) {
  sweep_runs(cache, boot_id, path_);
  if (!fill || !fill(path_)) make_folder(path_, S_IRWXU);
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

OneRunCache::OneRunCache(const std::string& parent, const std::string& boot_id) {
  const std::string folder = real_path(parent);
  sweep(folder, boot_id);
  while (!claim(join_path(folder, std::string(name_prefix) + new_run_name(boot_id)))) {
  }
  start_janitor();
}

void OneRunCache::sweep(const std::string& parent, const std::string& boot_id) {
  for (const auto& path : paths_matching(parent, std::string(name_prefix) + "*")) {
    const auto status = link_status_of(path);
    if (!status || !S_ISDIR(status->st_mode) || status->st_uid != geteuid() ||
        (status->st_mode & (S_IWGRP | S_IWOTH)) != 0 || is_file(join_path(path, kept_name)) ||
        may_run_elsewhere(name_of(path).substr(name_prefix.size()), *status, boot_id))
      continue;
    if (const auto lock = FileLock::try_exclusive(join_path(path, lock_name))) remove_tree(path);
  }
}

// Creates and locks the folder `path`. Returns false if another run's sweep removed the folder
// before it was locked.
bool OneRunCache::claim(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0) throw os_error("make a folder in", parent_of(path));
  try {
    lock_ = FileLock::acquire(join_path(path, lock_name), FileLock::Mode::exclusive);
  } catch (const Error& error) {
    if (!means_no_lock_support(error)) {
      remove_tree(path);
      if (error.error_number() == ENOENT) return false;
      throw;
    }
  }
  path_ = path;
  return true;
}

// If no process can be started, the run continues without a janitor.
void OneRunCache::start_janitor() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Fd from_run(ends[0], "a pipe");
  to_janitor_ = Fd(ends[1], "a pipe");
  janitor_ = fork();
  if (janitor_ == 0) run_janitor(path_, from_run.get());
}

OneRunCache::~OneRunCache() {
  if (kept_) return;
  lock_ = {};  // On NFS, a file that is open keeps its folder from being removed.
  remove_tree(path_);
  dismiss_janitor();
}

void OneRunCache::dismiss_janitor() {
  if (janitor_ <= 0) return;
  kill(janitor_, SIGKILL);
  waitpid(std::exchange(janitor_, 0), nullptr, 0);
}

Cache OneRunCache::open() const {
  Cache cache = open_cache({.path = path_, .in_shared_folder = true});
  cache.is_shared = false;
  return cache;
}

std::string OneRunCache::keep() {
  Fd::open(join_path(path_, kept_name), O_WRONLY | O_CREAT);
  kept_ = true;
  dismiss_janitor();
  return path_;
}

}  // namespace kpack
