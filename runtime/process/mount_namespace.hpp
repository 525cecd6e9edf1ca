// A view of the file system in which some folders are replaced, for the processes that join it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {

struct Mount {
  std::string source;  // The folder to mount, or "" to mount an empty folder.
  std::string target;  // The mount point, which need not exist.
};

struct MountPlan {
  std::vector<Mount> mounts;  // An outer target comes before the targets inside it.
  Strings kept;               // These folders stay as they are, even within a target.
  std::string staging;        // An empty folder to work in.
};

class MountNamespace {
 public:
  // Returns a namespace with the mounts of `plan`. Returns nullopt if the host allows no
  // namespaces, as in most containers, or if creating a mount point would change what else a
  // process sees.
  static std::optional<MountNamespace> make(const MountPlan& plan);

  // Returns the descriptors that a process must pass to setns(), in this order, to join.
  [[nodiscard]] std::vector<int> descriptors() const;

 private:
  std::vector<Fd> files_;
};

}  // namespace kpack
