#include "cache/lock.hpp"

#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace kpack {

FileLock FileLock::acquire(const std::string& path, int operation) {
  for (;;) {
    Fd file = Fd::open(path, O_RDWR | O_CREAT | O_NOFOLLOW);  // NFS wants it open for writing.
    if (TEMP_FAILURE_RETRY(flock(file.get(), operation)) != 0) throw os_error("lock", path);
    // The holder before us may have removed the file. A lock on that one guards nothing.
    const auto named = link_status_of(path);
    if (named && named->st_ino == file.status().st_ino) return FileLock(std::move(file));
  }
}

FileLock FileLock::shared(const std::string& path) {
  return acquire(path, LOCK_SH);
}

FileLock FileLock::exclusive(const std::string& path) {
  return acquire(path, LOCK_EX);
}

std::optional<FileLock> FileLock::try_exclusive(const std::string& path) {
  try {
    return acquire(path, LOCK_EX | LOCK_NB);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void FileLock::touch() const {
  futimens(file_.get(), nullptr);
}

}  // namespace kpack
