#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bundle/manifest.hpp"
#include "libraries/search.hpp"

namespace kpack {

// The libraries that are left to the target: the GPU driver, what --host-lib matches, and for a
// lean bundle the toolkit's.
class HostNeeds {
 public:
  explicit HostNeeds(Strings patterns) : patterns_(std::move(patterns)) {}

  // Whether the library is one of them. If so, it is noted.
  bool takes(const std::string& name, const Loaded& requester);
  // For a lean bundle. The path is that of the build machine's copy, if it has one.
  void leave_to_toolkit(const std::string& name, const std::optional<std::string>& path,
                        const Loaded& requester);
  [[nodiscard]] std::vector<HostNeed> list() const;

 private:
  HostNeed& note(HostNeed::Kind kind, const std::string& name, const Loaded& requester);

  Strings patterns_;
  std::map<std::string, HostNeed> needs_;
};

}  // namespace kpack
