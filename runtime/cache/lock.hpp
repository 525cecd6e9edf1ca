#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/fd.hpp"

namespace kpack {

// flock on a file that is made as needed. The kernel releases it however its holder ends.
// Whoever holds it exclusively may remove the file.
class FileLock {
 public:
  static FileLock shared(const std::string& path);
  static FileLock exclusive(const std::string& path);
  // Empty if it is held by another, or cannot be had at all.
  static std::optional<FileLock> try_exclusive(const std::string& path);

  // Sets the file's time, by which eviction knows what was used last.
  void touch() const;

 private:
  explicit FileLock(Fd file) : file_(std::move(file)) {}
  static FileLock acquire(const std::string& path, int operation);

  Fd file_;
};

}  // namespace kpack
