#pragma once

#include <sys/types.h>

#include <string>

#include "cache/lock.hpp"
#include "cache/places.hpp"

namespace kpack {

// A cache that no other run uses, and that goes when this one ends. It works without locks.
// If the run is killed, a process that has waited beside it removes the folder. If that is killed
// too, the next such cache in the same place does.
class OneRunCache {
 public:
  OneRunCache(const std::string& parent, const std::string& boot_id);
  OneRunCache(const OneRunCache&) = delete;
  OneRunCache& operator=(const OneRunCache&) = delete;
  ~OneRunCache();

  // Removes those in a folder whose runs were killed.
  static void sweep(const std::string& parent, const std::string& boot_id);

  [[nodiscard]] Cache open() const;
  // Leaves it for the user to remove, and gives its path.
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
