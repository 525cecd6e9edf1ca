#pragma once

#include <string>

#include "base/fd.hpp"

namespace kpack {

// A file that appears, whole, only by commit(). Until then whatever is at its path stays.
// Where the file system allows, it has no name before that, so that not even SIGKILL leaves a part.
// Elsewhere, the next one for that path removes it.
class AtomicFile {
 public:
  enum class Sync { no, yes };

  // The umask applies to the mode. A link at the path is followed.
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
