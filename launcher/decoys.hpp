// A test may work out the path of a file that was left packed, and pass because it is not there.
// So a hollow file of its size lies in its place, and inotify tells if that is ever opened.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cache/workspace.hpp"

namespace kpack {

class Decoys {
 public:
  Decoys() = default;
  // Throws if they cannot be watched.
  Decoys(const Workspace& workspace, const std::vector<const Entry*>& entries);

  // Why no result counts from now on, or "" if none has been opened.
  [[nodiscard]] std::string alarm() const;

 private:
  Fd events_;
  std::map<int, std::string> names_;  // By watch.
  mutable std::string alarm_;
};

}  // namespace kpack
