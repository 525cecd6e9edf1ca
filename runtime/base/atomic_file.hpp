#pragma once

#include <string>

#include "base/fd.hpp"

namespace kpack {

// An output file that appears at its path, complete, only when commit() is called. Until then, an
// existing file at that path is untouched.
//
// Where the file system supports O_TMPFILE, the new file has no name before commit(), so not even
// SIGKILL leaves a partial file. Elsewhere, the next AtomicFile for the same path removes what a
// killed writer left.
class AtomicFile {
 public:
  enum class Sync { no, yes };

  // The umask applies to `mode`. If `path` is a symbolic link, its target is replaced.
  AtomicFile(const std::string& path, mode_t mode);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const Fd& file() const { return file_; }
  void commit(Sync sync = Sync::yes);

 private:
  std::string path_;
  std::string temporary_;
  bool named_ = false;
  Fd file_;
  Fd lock_;
};

}  // namespace kpack
