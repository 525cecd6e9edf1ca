#pragma once

#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A folder that belongs to one run, and goes when it ends. If the run is killed, a later one
// sweeps it away: a lock beside the folder tells the living from the dead.
class RunFolder {
 public:
  RunFolder(const Cache& cache, const std::string& boot_id);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Leaves it for the user to remove.
  void keep();

 private:
  std::string path_;
  bool kept_ = false;
  FileLock lock_;
};

}  // namespace kpack
