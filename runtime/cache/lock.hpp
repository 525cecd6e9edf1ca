#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace kpack {

// flock on a file that is made as needed. The kernel releases it however its holder ends.
// Whoever holds it exclusively may remove the file.
class FileLock {
 public:
  enum class Mode { shared, exclusive };

  // It holds nothing.
  FileLock() = default;
  // Waits as long as the holder goes on calling touch(). For one that has been stopped, it throws.
  static FileLock acquire(const std::string& path, Mode mode);
  // Empty if it is held by another, or cannot be had at all.
  static std::optional<FileLock> try_exclusive(const std::string& path);

  // Sets the file's time, by which eviction knows what was used last.
  void touch() const;
  [[nodiscard]] const Fd& file() const { return file_; }

 private:
  explicit FileLock(Fd file) : file_(std::move(file)) {}
  static std::optional<FileLock> attempt(const std::string& path, Mode mode);

  Fd file_;
};

// Whether the error is that of a file system without locks.
bool is_for_want_of_locks(const Error& error);

}  // namespace kpack
