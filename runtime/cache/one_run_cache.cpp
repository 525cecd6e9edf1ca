#include "cache/one_run_cache.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/files.hpp"
#include "base/format.hpp"
#include "cache/run_folder.hpp"

namespace kpack {
namespace {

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
    if (!is_for_want_of_locks(error)) {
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
