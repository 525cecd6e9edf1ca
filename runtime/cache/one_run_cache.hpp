#pragma once

#include <sys/types.h>

#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A private cache for a single run, which is removed when the run ends and works without locks. If
// the run is killed, a waiting child process (the janitor) removes the folder. If the janitor is
// killed too, the next OneRunCache in the same parent folder removes it.
class OneRunCache {
 public:
  OneRunCache(const std::string& parent, const std::string& boot_id);
  OneRunCache(const OneRunCache&) = delete;
  OneRunCache& operator=(const OneRunCache&) = delete;
  ~OneRunCache();

  // Removes the caches in the folder `parent` whose runs were killed.
  static void sweep(const std::string& parent, const std::string& boot_id);

  [[nodiscard]] Cache open() const;
  // Leaves the cache for the user to remove, and returns its path.
  std::string keep();

 private:
  bool claim(const std::string& path);
  void start_janitor();
  void dismiss_janitor();

  std::string path_;
  FileLock lock_;
  pid_t janitor_ = 0;
  Fd to_janitor_;
  bool kept_ = false;
};

}  // namespace kpack
