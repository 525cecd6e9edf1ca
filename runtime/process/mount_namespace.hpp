// A view of the file system in which some folders are replaced, for the processes that join it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {

struct Mount {
  std::string source;  // "" for an empty folder.
  std::string target;  // It need not be there.
};

struct MountPlan {
  std::vector<Mount> mounts;  // A folder comes before those within it.
  Strings kept;               // These folders stay as they are, even within a target.
  std::string staging;        // An empty folder to work in.
};

class MountNamespace {
 public:
  // Empty where the host allows none, as in most containers, or where a target could not be made
  // without changing what else a process sees.
  static std::optional<MountNamespace> make(const MountPlan& plan);

  // For setns(), in this order.
  [[nodiscard]] std::vector<int> descriptors() const;

 private:
  std::vector<Fd> files_;
};

}  // namespace kpack
