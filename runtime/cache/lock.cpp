#include "cache/lock.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr std::chrono::seconds stall_timeout(20);
constexpr std::chrono::milliseconds longest_pause(20);

}  // namespace

std::optional<FileLock> FileLock::attempt(const std::string& path, Mode mode) {
  for (;;) {
    Fd file = Fd::open(path, O_RDWR | O_CREAT | O_NOFOLLOW);  // Locks on NFS need write access.
    const int operation = (mode == Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB;
    if (TEMP_FAILURE_RETRY(flock(file.get(), operation)) != 0) {
      if (errno == EWOULDBLOCK) return std::nullopt;
      throw os_error("lock", path);
    }
    // The previous holder may have removed the file, and a lock on a removed file guards nothing.
    const auto named = link_status_of(path);
    if (named && named->st_ino == file.status().st_ino) return FileLock(std::move(file));
  }
}

// The file's time is compared only with its earlier value, since a file server has its own clock.
FileLock FileLock::acquire(const std::string& path, Mode mode) {
  std::int64_t last_sign_of_life = 0;
  std::chrono::milliseconds waited(0);
  for (std::chrono::milliseconds pause(1);; pause = std::min(2 * pause, longest_pause)) {
    if (auto lock = attempt(path, mode)) {
      lock->touch();
      return std::move(*lock);
    }
    const auto status = link_status_of(path);
    if (status && std::exchange(last_sign_of_life, modified_at(*status)) != modified_at(*status)) {
      waited = {};
    }
    if (waited >= stall_timeout) {
      throw Error(sformat("another run has held {} for {} s and done nothing; it may be stopped",
                          path, stall_timeout.count()));
    }
    std::this_thread::sleep_for(pause);
    waited += pause;
  }
}

std::optional<FileLock> FileLock::try_exclusive(const std::string& path) {
  try {
    return attempt(path, Mode::exclusive);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void FileLock::touch() const {
  if (file_) futimens(file_.get(), nullptr);
}

// These errors come from NFS without its lock daemon, Lustre, and some FUSE file systems.
bool means_no_lock_support(const Error& error) {
  const int number = error.error_number();
  return number == ENOLCK || number == ENOSYS || number == EOPNOTSUPP;
}

}  // namespace kpack
