#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace kpack {

// An flock() on a file, which is created if necessary. The kernel releases the lock however its
// holder ends. The holder of an exclusive lock may remove the file.
class FileLock {
 public:
  enum class Mode { shared, exclusive };

  // Constructs an object that holds no lock.
  FileLock() = default;
  // Locks `path` in `mode`, and waits for as long as the current holder keeps calling touch().
  // Throws if the holder makes no progress, as when it has been stopped.
  static FileLock acquire(const std::string& path, Mode mode);
  // Locks `path` without waiting. Returns nullopt if the lock is held elsewhere, or on any error.
  static std::optional<FileLock> try_exclusive(const std::string& path);

  // Updates the file's modification time, by which eviction knows what was used last.
  void touch() const;
  [[nodiscard]] const Fd& file() const { return file_; }

 private:
  explicit FileLock(Fd file) : file_(std::move(file)) {}
  static std::optional<FileLock> attempt(const std::string& path, Mode mode);

  Fd file_;
};

// Returns whether `error` means that the file system does not support locks.
bool means_no_lock_support(const Error& error);

}  // namespace kpack
